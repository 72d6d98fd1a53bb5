// A run's directory: its one writer, and the word in its `state` file. Failures have STATUS_FILE.
#pragma once

#include "base/directory.h"
#include "comm/comm.h"

#define ONLINE_FOLDER "online"

typedef struct {
    const Comm *comm;
    const char *path;
    Directory files; // open and locked on the root
} RunDirectory;

// Collective. Creates the directory if need be, and takes its lock, which ends with the process.
// Then removes the drafts of killed jobs. Fails if another job holds the lock.
bool run_directory_open(RunDirectory *directory, const Comm *comm, const char *path, Log *log,
                        Error *error);

// Follows run_directory_open, even a failed one.
void run_directory_close(RunDirectory *directory);

// Collective.
bool run_directory_set_state(RunDirectory *directory, const char *state, Error *error);

// Whether a job is at work in a directory, as lock_is_held gives it.
int run_directory_is_locked(const char *path);

typedef struct {
    char word[16];
    int is_locked;
} RunState;

// Looks at a directory without opening it.
bool run_directory_get_state(const char *path, RunState *state, Error *error);
