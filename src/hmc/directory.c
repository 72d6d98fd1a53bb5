#include "hmc/directory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/files.h"
#include "base/memory.h"
#include "base/text.h"

static bool take_lock(RunDirectory *directory, Log *log, Error *error) {
    char *path = text_format("%s/.lock", directory->path);
    directory->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    const int cause = directory->lock < 0 || flock(directory->lock, LOCK_EX | LOCK_NB) ? errno : 0;
    free(path);
    if (directory->lock < 0)
        return FAIL(error, STATUS_FILE, "%s: cannot write: %s", directory->path, strerror(cause));
    if (cause == EWOULDBLOCK)
        return FAIL(error, STATUS_FILE, "%s: another job is running in this directory",
                    directory->path);
    if (cause)
        log_notice(log, "%s cannot be locked (%s), so start only one job in it at a time",
                   directory->path, strerror(cause));
    return true;
}

bool run_directory_open(RunDirectory *directory, const Comm *comm, const char *path, Log *log,
                        Error *error) {
    *directory = (RunDirectory){comm, path, .lock = -1};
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
    if (directory->lock >= 0)
        close(directory->lock);
}

bool run_directory_set_state(const RunDirectory *directory, const char *state, Error *error) {
    char *path = text_format("%s/state", directory->path), *line = text_format("%s\n", state);
    const bool ok = !comm_is_root(directory->comm) || file_replace(path, line, strlen(line), error);
    free(line);
    free(path);
    return comm_agree(directory->comm, ok, error);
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
