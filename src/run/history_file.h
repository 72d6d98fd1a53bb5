// The history on disk. Nothing here is collective, and failures have STATUS_FILE.
//
// history.h5 is rewritten whole, so that it is safe to read at any time. Once that takes long, it
// is done seldom, and the rows that a checkpoint needs in between are appended to a journal.
#pragma once

#include "base/directory.h"
#include "comm/comm.h"
#include "io/provenance.h"
#include "run/history.h"

#define HISTORY_NAME "history.h5"
#define JOURNAL_NAME "history.journal"

// Fills an empty history from one HDF5 file. On failure it stays empty.
bool history_read(History *history, const char *path, Error *error);

// The same from both files in a directory. Without them it stays empty, which is no failure.
bool history_load(History *history, const char *directory, Error *error);

typedef struct {
    const History *history;
    Directory *directory;
    const Comm *alone;
    Provenance provenance;
    size_t stored_rows;
    double due; // of the next rewriting, by clock_seconds
} HistoryFile;

// Writes history.h5, in place of both files.
bool history_rewrite(HistoryFile *file, Error *error);

// The same, if that is due.
bool history_refresh(HistoryFile *file, Error *error);

// Makes all rows outlast a kill.
bool history_secure(HistoryFile *file, Error *error);
