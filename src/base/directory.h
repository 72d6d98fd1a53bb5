// The directory that a job writes to. All that the job adds, replaces or removes there goes through
// this, and so obeys two rules:
//
// - Nothing is written once the directory has been moved, or its lock has passed to another job.
// - A file that is in the way is set aside under aside/<number>/, with a notice. Only a file whose
//   successor holds all that it had, such as a shorter history, is simply replaced.
//
// Nothing here is collective. Paths begin with the directory's own. Failures have STATUS_FILE.
#pragma once

#include "base/files.h"
#include "base/lock.h"
#include "base/log.h"

#define ASIDE_FOLDER "aside"

// A zeroed Directory is closed.
typedef struct {
    char *path;
    int descriptor; // tells it from another that takes its name
    Lock lock;      // on the whole of it, or on the files that the job is writing; may hold nothing
    Log *log;
    int aside; // the number of this job's folder for what it sets aside; 0 until that is made
} Directory;

// It must exist. Closing releases the lock, and accepts a directory that failed to open.
bool directory_open(Directory *directory, const char *path, Log *log, Error *error);
void directory_close(Directory *directory);

// Takes the lock file at `path`, as lock_take does. Only LOCK_FAILED fills the error.
LockOutcome directory_lock(Directory *directory, const char *path, const char *note, Error *error);

// Whether the job may still write here.
bool directory_check(const Directory *directory, Error *error);

// Where a new file goes.
typedef struct {
    Directory *directory; // NULL for a scratch file, which needs no care
    const char *path;
    bool supersedes; // it holds all that a file of that name has, or the user wants that replaced
} Target;

// Gives a finished draft the target's name. On failure the draft is removed.
bool target_publish(Target target, const char *draft, Error *error);

// Writes bytes through a draft.
bool target_write(Target target, const void *bytes, size_t size, Error *error);

// The place under aside/ for one of its files, with the folders that lead there; NULL on failure.
// The caller frees it.
char *directory_aside_path(Directory *directory, const char *path, Error *error);

// Moves a file there if it exists, with a notice that gives the reason.
bool directory_set_aside(Directory *directory, const char *path, const char *reason, Error *error);

// Renames a file within the directory. It never replaces one.
bool directory_move(const Directory *directory, const char *from, const char *to, Error *error);

// For a file that others have superseded. One that is absent is no failure.
bool directory_remove(const Directory *directory, const char *path, Error *error);

// Removes the drafts that killed jobs left in one of its folders, of the files whose names match a
// pattern of fnmatch. The lock must cover those files.
void directory_remove_drafts(const Directory *directory, const char *folder, const char *pattern);
