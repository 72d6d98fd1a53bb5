// A lock on a file, which ends with the process however that ends. Nothing here is collective.
//
// It is an fcntl lock, which GPFS, Lustre and NFS keep across hosts, and an flock, which is all
// that scripts and earlier releases see. Where neither reaches all hosts, two jobs can take it. So
// the file also names the last to do so, and the other finds out before it next writes.
#pragma once

#include "base/error.h"

typedef enum {
    LOCK_TAKEN,
    LOCK_BUSY,        // another process holds it
    LOCK_UNSUPPORTED, // by the file system; it counts as taken
    LOCK_FAILED,      // the file cannot be written
} LockOutcome;

// A zeroed Lock holds nothing.
typedef struct {
    char *path;
    int descriptor;
    bool was_left; // the file was already there
    char
        holder[256]; // as "process 123 on host" and the note; after LOCK_BUSY the other's, or empty
} Lock;

// Creates the file if need be, and leaves a note in it, which may be empty.
// After the last two outcomes, errno has the cause.
LockOutcome lock_take(Lock *lock, const char *path, const char *note);

// Of a lock that was taken: LOCK_TAKEN while its path still leads to it and names this process,
// LOCK_BUSY once that is not so, or LOCK_FAILED with errno.
LockOutcome lock_review(const Lock *lock);

// Ends the lock. The second also removes the file. Both accept a lock that holds nothing.
void lock_release(Lock *lock);
void lock_remove(Lock *lock);

// Whether another process holds the lock: 1 or 0, or -1 if that cannot be told. It takes the flock
// for an instant, so whoever needs the lock should try again.
int lock_is_held(const char *path);
