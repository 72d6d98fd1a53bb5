#include "base/directory.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

bool directory_open(Directory *directory, const char *path, Log *log, Error *error) {
    const int descriptor = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0)
        return FAIL_SYSTEM(error, "%s: cannot write", path);
    *directory = (Directory){text_format("%s", path), descriptor, .log = log};
    return true;
}

void directory_close(Directory *directory) {
    lock_release(&directory->lock);
    if (directory->path)
        close(directory->descriptor);
    free(directory->path);
    *directory = (Directory){0};
}

static bool fail_as_lost(const Directory *directory, const char *what, Error *error) {
    error_set(error, STATUS_FILE, "%s: %s while this job ran, so the job writes no more",
              directory->path, what);
    error->may_be_sound = true;
    return false;
}

bool directory_check(const Directory *directory, Error *error) {
    struct stat opened, named = {0};
    if (fstat(directory->descriptor, &opened) != 0 ||
        (stat(directory->path, &named) != 0 && errno != ENOENT))
        return FAIL_SYSTEM(error, "%s: cannot write", directory->path);
    if (opened.st_ino != named.st_ino || opened.st_dev != named.st_dev)
        return fail_as_lost(directory, "it was moved or removed", error);
    const LockOutcome outcome = directory->lock.path ? lock_review(&directory->lock) : LOCK_TAKEN;
    if (outcome == LOCK_FAILED)
        return FAIL_SYSTEM(error, "%s: cannot read", directory->lock.path);
    return outcome == LOCK_TAKEN ||
           fail_as_lost(directory, "its lock was removed or passed to another job", error);
}

LockOutcome directory_lock(Directory *directory, const char *path, const char *note, Error *error) {
    if (!directory_check(directory, error))
        return LOCK_FAILED;
    const LockOutcome outcome = lock_take(&directory->lock, path, note);
    if (outcome == LOCK_FAILED)
        error_from_system(error, "%s: cannot write", directory->path);
    return outcome;
}

static bool clear_the_way(Target target, Error *error) {
    return directory_check(target.directory, error) &&
           (target.supersedes ||
            directory_set_aside(target.directory, target.path, "a new one takes its name", error));
}

// If the directory moves after the check, the draft goes with it, and the renaming fails.
bool target_publish(Target target, const char *draft, Error *error) {
    if (!target.directory || clear_the_way(target, error))
        return file_publish(draft, target.path, error);
    unlink(draft);
    return false;
}

bool target_write(Target target, const void *bytes, size_t size, Error *error) {
    if (target.directory && !directory_check(target.directory, error))
        return false;
    char *draft = file_draft_path(target.path);
    bool ok = file_write(draft, WRITE_ANEW, bytes, size, error);
    if (ok) {
        ok = target_publish(target, draft, error);
    } else {
        error_prefix(error, "%s", target.path);
        unlink(draft);
    }
    free(draft);
    return ok;
}

// Of jobs that share the directory, mkdir gives each number to one.
static bool make_aside_folder(Directory *directory, Error *error) {
    char *parent = text_format("%s/" ASIDE_FOLDER, directory->path);
    bool ok = folder_create(parent, error);
    for (bool is_made = false; ok && !is_made;) {
        char *folder = text_format("%s/%d", parent, ++directory->aside);
        is_made = mkdir(folder, 0777) == 0;
        ok =
            is_made || errno == EEXIST || FAIL_SYSTEM(error, "%s: cannot create directory", folder);
        free(folder);
    }
    free(parent);
    return ok;
}

char *directory_aside_path(Directory *directory, const char *path, Error *error) {
    if (!directory_check(directory, error) ||
        (!directory->aside && !make_aside_folder(directory, error)))
        return NULL;
    const size_t length = strlen(directory->path);
    const bool is_below = strncmp(path, directory->path, length) == 0 && path[length] == '/';
    char *place = text_format("%s/" ASIDE_FOLDER "/%d/%s", directory->path, directory->aside,
                              is_below ? path + length + 1 : file_name(path));
    char *folder = file_parent(place);
    bool is_taken = false;
    const bool ok = folder_create(folder, error) && file_exists(place, &is_taken, error);
    free(folder);
    if (ok && !is_taken)
        return place;
    free(place);
    return ok && make_aside_folder(directory, error) ? directory_aside_path(directory, path, error)
                                                     : NULL;
}

bool directory_set_aside(Directory *directory, const char *path, const char *reason, Error *error) {
    bool exists = false;
    if (!file_exists(path, &exists, error))
        return false;
    if (!exists)
        return true;
    char *place = directory_aside_path(directory, path, error);
    const bool ok = place && directory_move(directory, path, place, error);
    if (ok)
        log_notice(directory->log, "%s is kept as %s, since %s", path, place, reason);
    free(place);
    return ok;
}

bool directory_move(const Directory *directory, const char *from, const char *to, Error *error) {
    bool is_taken = false;
    if (!directory_check(directory, error) || !file_exists(to, &is_taken, error))
        return false;
    errno = EEXIST;
    return (!is_taken && rename(from, to) == 0)
               ? file_sync_name(to, error)
               : FAIL_SYSTEM(error, "%s: cannot move it to %s", from, to);
}

bool directory_remove(const Directory *directory, const char *path, Error *error) {
    return directory_check(directory, error) &&
           (unlink(path) == 0 || errno == ENOENT || FAIL_SYSTEM(error, "%s: cannot remove", path));
}

// A draft that cannot be listed or removed, such as another user's, harms nothing.
void directory_remove_drafts(const Directory *directory, const char *folder, const char *pattern) {
    Names names;
    Error ignored;
    if (!directory_check(directory, &ignored) || !folder_list(folder, &names, &ignored))
        return;
    for (int i = 0; i < names.count; i++) {
        char *target = file_draft_target(names.items[i]);
        char *path = text_format("%s/%s", folder, names.items[i]);
        if (target && fnmatch(pattern, target, 0) == 0)
            unlink(path);
        free(path);
        free(target);
    }
    names_destroy(&names);
}
