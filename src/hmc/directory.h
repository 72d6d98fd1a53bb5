// A run's directory: its one writer, and the word in its `state` file. All calls are collective,
// and fail with STATUS_FILE.
#pragma once

#include "base/lock.h"
#include "base/log.h"
#include "comm/comm.h"

typedef struct {
    const Comm *comm;
    const char *path;
    Lock lock; // held by the root
} RunDirectory;

// Creates the directory if need be, and takes its lock, which ends with the process.
// Then removes the drafts of killed jobs. Fails if another job holds the lock.
bool run_directory_open(RunDirectory *directory, const Comm *comm, const char *path, Log *log,
                        Error *error);

// Not collective. Follows run_directory_open, even a failed one.
void run_directory_close(RunDirectory *directory);

bool run_directory_set_state(const RunDirectory *directory, const char *state, Error *error);

typedef struct {
    char word[16];
    int is_locked; // as lock_is_held gives it
} RunState;

// Looks at a directory without opening it.
bool run_directory_get_state(const Comm *comm, const char *path, RunState *state, Error *error);

// Whether the root sees a file.
bool run_directory_has(const RunDirectory *directory, const char *path);

// Gives notice of a file's fault, and keeps the file under a name that ends in ".damaged".
bool run_directory_set_aside(const RunDirectory *directory, const char *path, const char *sequel,
                             Log *log, Error *fault);
