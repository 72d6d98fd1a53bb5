// A lock on a file, which ends with the process however that ends. Nothing here is collective.
#pragma once

#include "base/error.h"

typedef enum {
    LOCK_TAKEN,
    LOCK_BUSY,        // another process holds it
    LOCK_UNSUPPORTED, // by the file system
    LOCK_FAILED,      // the file cannot be written
} LockOutcome;

// A zeroed Lock holds nothing.
typedef struct {
    char *path;
    int descriptor;
    bool was_left; // the file was already there
} Lock;

// Creates the file if need be. Unless the lock is taken, errno has the cause.
LockOutcome lock_take(Lock *lock, const char *path);

// Ends the lock. The second also removes the file. Both accept a lock that holds nothing.
void lock_release(Lock *lock);
void lock_remove(Lock *lock);

// Whether a process holds the lock: 1 or 0, or -1 if that cannot be told. It takes the lock for an
// instant, so whoever needs it should try again.
int lock_is_held(const char *path);
