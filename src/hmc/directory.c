#include "hmc/directory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/memory.h"
#include "base/text.h"

#define LOCK_PATH "%s/.lock"
#define STATE_PATH "%s/state"

// `lqcd status` takes the lock for an instant.
enum { LOCK_TRIES = 10, MICROSECONDS_BETWEEN_TRIES = 50000 };

static bool take_lock(RunDirectory *directory, Log *log, Error *error) {
    char *path = text_format(LOCK_PATH, directory->path);
    LockOutcome outcome = lock_take(&directory->lock, path);
    for (int try = 1; outcome == LOCK_BUSY && try < LOCK_TRIES; try++) {
        usleep(MICROSECONDS_BETWEEN_TRIES);
        outcome = lock_take(&directory->lock, path);
    }
    const int cause = errno;
    free(path);
    if (outcome == LOCK_FAILED)
        return FAIL(error, STATUS_FILE, "%s: cannot write: %s", directory->path, strerror(cause));
    if (outcome == LOCK_BUSY)
        return FAIL(error, STATUS_FILE, "%s: another job is running in this directory",
                    directory->path);
    if (outcome == LOCK_UNSUPPORTED)
        log_notice(log, "%s cannot be locked (%s), so start only one job in it at a time",
                   directory->path, strerror(cause));
    return true;
}

bool run_directory_open(RunDirectory *directory, const Comm *comm, const char *path, Log *log,
                        Error *error) {
    *directory = (RunDirectory){comm, path};
    bool ok = true;
    if (comm_is_root(comm)) {
        ok = directory_create(path, error) && take_lock(directory, log, error);
        // Only the run's own: other commands may be writing their results here.
        static const char *const NAMES[] = {"conf", "checkpoint", "history", "state"};
        for (int i = 0; ok && i < COUNT_OF(NAMES); i++)
            directory_remove_drafts(path, NAMES[i]);
    }
    return comm_agree(comm, ok, error);
}

void run_directory_close(RunDirectory *directory) {
    lock_release(&directory->lock);
}

bool run_directory_set_state(const RunDirectory *directory, const char *state, Error *error) {
    char *path = text_format(STATE_PATH, directory->path), *line = text_format("%s\n", state);
    const bool ok = !comm_is_root(directory->comm) || file_replace(path, line, strlen(line), error);
    free(line);
    free(path);
    return comm_agree(directory->comm, ok, error);
}

static bool read_state(const char *directory, RunState *state, Error *error) {
    char *path = text_format(STATE_PATH, directory), *lock = text_format(LOCK_PATH, directory);
    char *line = NULL;
    state->is_locked = lock_is_held(lock);
    const bool ok = file_read(path, sizeof state->word - 1, &line, &(size_t){0}, error);
    if (ok)
        snprintf(state->word, sizeof state->word, "%.*s", (int)strcspn(line, " \r\n"), line);
    free(line);
    free(lock);
    free(path);
    return ok || FAIL_WITHIN(error, "%s is not the directory of a run that has started", directory);
}

bool run_directory_get_state(const Comm *comm, const char *path, RunState *state, Error *error) {
    *state = (RunState){0};
    const bool ok = !comm_is_root(comm) || read_state(path, state, error);
    comm_broadcast(comm, state, sizeof *state);
    return comm_agree(comm, ok, error);
}

bool run_directory_has(const RunDirectory *directory, const char *path) {
    bool exists = comm_is_root(directory->comm) && access(path, F_OK) == 0;
    comm_broadcast(directory->comm, &exists, sizeof exists);
    return exists;
}

bool run_directory_set_aside(const RunDirectory *directory, const char *path, const char *sequel,
                             Log *log, Error *fault) {
    char *kept = text_format("%s.damaged", path);
    for (int copy = 2; run_directory_has(directory, kept); copy++) {
        free(kept);
        kept = text_format("%s.%d.damaged", path, copy);
    }
    bool ok = !comm_is_root(directory->comm) || rename(path, kept) == 0;
    ok = comm_agree(directory->comm, ok, fault);
    if (ok)
        log_notice(log, "%s; it is kept as %s, and %s", fault->text, file_name(kept), sequel);
    free(kept);
    return ok;
}
