#include "base/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

// The last holder may have removed the file since it was opened.
static bool is_still_there(int descriptor, const char *path) {
    struct stat opened, named;
    return fstat(descriptor, &opened) == 0 && stat(path, &named) == 0 &&
           opened.st_ino == named.st_ino;
}

LockOutcome lock_take(Lock *lock, const char *path) {
    const bool was_left = access(path, F_OK) == 0;
    const int descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return LOCK_FAILED;
    const int cause = flock(descriptor, LOCK_EX | LOCK_NB) ? errno : 0;
    if (cause == EWOULDBLOCK || (!cause && !is_still_there(descriptor, path))) {
        close(descriptor);
        return LOCK_BUSY;
    }
    *lock = (Lock){text_format("%s", path), descriptor, was_left};
    errno = cause;
    return cause ? LOCK_UNSUPPORTED : LOCK_TAKEN;
}

void lock_release(Lock *lock) {
    if (lock->path)
        close(lock->descriptor);
    free(lock->path);
    *lock = (Lock){0};
}

void lock_remove(Lock *lock) {
    if (lock->path)
        unlink(lock->path);
    lock_release(lock);
}

int lock_is_held(const char *path) {
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return errno == ENOENT ? 0 : -1;
    const int cause = flock(descriptor, LOCK_SH | LOCK_NB) ? errno : 0;
    close(descriptor);
    return cause == EWOULDBLOCK ? 1 : cause ? -1 : 0;
}
