// Bringing a run's records, which are its history, log and online results, to the state from which
// it goes on. Nothing here is collective, and failures have STATUS_FILE.
//
// What lies beyond that state is set aside. It comes back when the run has the same links again,
// whether their files return or it computes them anew. Links are known by their plaquette.
#pragma once

#include "run/history_file.h"

// The state: 0 for the start.
typedef struct {
    int64_t trajectory;
    double plaquette;
} Milestone;

// An online result that was set aside.
typedef struct {
    char *path;
    int64_t trajectory;
} KeptResult;

// It starts zeroed but for the first three.
typedef struct {
    Directory *directory;
    History *history;
    HistoryFile *history_file;
    int64_t resumed_at;
    KeptResult *kept;
    int kept_count;
} Records;

// The history must have been loaded, and is left for the caller to save. However this is cut short,
// nothing is lost, and the next call completes it.
bool records_rewind(Records *records, Milestone state, Error *error);

// Gives the notices that this would, and changes nothing.
bool records_foresee(const char *directory, const History *history, Milestone state, Log *log,
                     Error *error);

// Takes back the online results of the history's newest trajectory, unless the input now asks for
// others.
bool records_recall(const Records *records, Error *error);

// Removes the copies of history and log whose every trajectory the saved history has again.
void records_tidy(const Records *records);

void records_destroy(Records *records);
