// The files that a campaign writes for one configuration. All calls are collective.
#pragma once

#include "base/lock.h"
#include "io/writer.h"
#include "measure/campaign.h"

// Not collective. The caller frees it.
char *result_path(const Campaign *campaign, const Configuration *item, ResultKind kind,
                  const char *suffix);

// Begins a file, with the attributes that tie it to its configuration.
Writer *result_begin(const Campaign *campaign, const Configuration *item, ResultKind kind,
                     const char *suffix);

typedef enum { CHECK_HEADER, CHECK_WHOLE } CheckDepth;

// Whether a file is sound, and came from these links and these physics settings. Gives notice of
// one that is there and is not.
bool result_is_current(const Campaign *campaign, const Configuration *item, ResultKind kind,
                       const char *suffix, CheckDepth depth);

// Makes this job the only writer of the configuration's results, until lock_remove, and removes
// the drafts of a killed one. A file system without locks is no failure.
LockOutcome results_claim(const Campaign *campaign, const Configuration *item, Lock *lock,
                          Error *error);
