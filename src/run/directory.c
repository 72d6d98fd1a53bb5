#include "run/directory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"

#define LOCK_PATH "%s/.lock"
#define STATE_PATH "%s/state"

// `lqcd status` takes the lock for an instant.
enum { LOCK_TRIES = 10, MICROSECONDS_BETWEEN_TRIES = 50000 };

static bool take_lock(Directory *files, Error *error) {
    char *path = text_format(LOCK_PATH, files->path);
    LockOutcome outcome = directory_lock(files, path, "", error);
    for (int try = 1; outcome == LOCK_BUSY && try < LOCK_TRIES; try++) {
        usleep(MICROSECONDS_BETWEEN_TRIES);
        outcome = directory_lock(files, path, "", error);
    }
    if (outcome == LOCK_UNSUPPORTED)
        log_notice(files->log, "%s cannot be locked (%s), so a second job in it would end this one",
                   files->path, strerror(errno));
    free(path);
    const char *holder = files->lock.holder;
    if (outcome == LOCK_BUSY)
        error_set(error, STATUS_FILE, "%s: another job is running in this directory%s%s",
                  files->path, *holder ? ", as " : "", holder);
    return outcome != LOCK_BUSY && outcome != LOCK_FAILED;
}

// Only the run's own: other commands may be writing their results here.
static void remove_drafts(const Directory *files) {
    static const char *const NAMES[] = {"conf.[0-9]*.h5", "checkpoint.[0-9]*.h5", "history.h5",
                                        "state"};
    for (int i = 0; i < COUNT_OF(NAMES); i++)
        directory_remove_drafts(files, files->path, NAMES[i]);
    char *online = text_format("%s/" ONLINE_FOLDER, files->path);
    directory_remove_drafts(files, online, "*.[0-9]*.h5");
    free(online);
}

static bool open_on_root(RunDirectory *directory, Log *log, Error *error) {
    if (!folder_create(directory->path, error) ||
        !directory_open(&directory->files, directory->path, log, error) ||
        !take_lock(&directory->files, error))
        return false;
    remove_drafts(&directory->files);
    return true;
}

bool run_directory_open(RunDirectory *directory, const Comm *comm, const char *path, Log *log,
                        Error *error) {
    *directory = (RunDirectory){comm, path};
    return ON_ROOT(comm, open_on_root(directory, log, error), error);
}

void run_directory_close(RunDirectory *directory) {
    directory_close(&directory->files);
}

static bool is_state(const char *text) {
    static const char *const LINES[] = {"running\n", "paused\n", "done\n", "failed\n"};
    for (int i = 0; text && i < COUNT_OF(LINES); i++)
        if (strcmp(text, LINES[i]) == 0)
            return true;
    return false;
}

static bool write_state(RunDirectory *directory, const char *state, Error *error) {
    char *path = text_format(STATE_PATH, directory->path), *line = text_format("%s\n", state);
    char *before = NULL;
    const bool ok = file_read_if_there(path, &before, &(size_t){0}, error) &&
                    target_write((Target){&directory->files, path, is_state(before)}, line,
                                 strlen(line), error);
    free(before);
    free(line);
    free(path);
    return ok;
}

bool run_directory_set_state(RunDirectory *directory, const char *state, Error *error) {
    return ON_ROOT(directory->comm, write_state(directory, state, error), error);
}

int run_directory_is_locked(const char *path) {
    char *lock = text_format(LOCK_PATH, path);
    const int is_locked = lock_is_held(lock);
    free(lock);
    return is_locked;
}

bool run_directory_get_state(const char *path, RunState *state, Error *error) {
    char *file = text_format(STATE_PATH, path), *line = NULL;
    *state = (RunState){.is_locked = run_directory_is_locked(path)};
    bool ok = file_read_if_there(file, &line, &(size_t){0}, error);
    if (line)
        snprintf(state->word, sizeof state->word, "%.*s", (int)strcspn(line, " \r\n"), line);
    else if (ok)
        ok = FAIL(error, STATUS_FILE,
                  "%s is not the directory of a run that has started: it has no file \"state\"",
                  path);
    free(line);
    free(file);
    return ok;
}
