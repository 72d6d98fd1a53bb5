// The files that a campaign writes for one configuration. All calls are collective, and fail with
// STATUS_FILE.
#pragma once

#include "campaign/campaign.h"
#include "io/writer.h"

// One of them.
typedef struct {
    ResultKind kind;
    const char *suffix; // may be NULL
    bool is_scratch;    // it replaces its last version
} Result;

// Not collective. The caller frees it.
char *result_path(const Campaign *campaign, const Configuration *item, Result result);

// Begins a file, with the attributes that tie it to its configuration. Once it is published, a file
// that had its name is set aside.
Writer *result_begin(Campaign *campaign, const Configuration *item, Result result);

// The first two give notice of a file that is there and is not current.
typedef enum { CHECK_HEADER, CHECK_WHOLE, CHECK_WHOLE_QUIETLY } CheckDepth;

// Whether a file is sound, and came from these links and these physics settings. Fails if that
// cannot be told.
bool result_check(const Campaign *campaign, Configuration *item, Result result, CheckDepth depth,
                  bool *is_current, Error *error);

// Makes this job the only writer of the configuration's results, and removes the drafts of a killed
// one. A file system without locks is no failure.
LockOutcome results_claim(Campaign *campaign, const Configuration *item, Error *error);

// Ends that. False if another job has taken the claim over in the meantime.
bool results_release(Campaign *campaign);

// A job on one replica leaves its results in the directory itself. The first of these tells whether
// a configuration that now has a folder has results there, and the second moves them into it.
bool results_lie_outside(const Campaign *campaign, Configuration *item, bool *they_do,
                         Error *error);
bool results_gather(Campaign *campaign, Configuration *item, Error *error);
