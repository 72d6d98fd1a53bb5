#include "base/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

// 1 if another process has an fcntl lock on the file, 0 if none has, -1 on failure.
static int has_record_lock(int descriptor) {
    struct flock wanted = {.l_type = F_WRLCK};
    return fcntl(descriptor, F_GETLK, &wanted) != 0 ? -1 : wanted.l_type != F_UNLCK;
}

// NFS turns an flock into an fcntl lock of another owner, and then the two exclude each other. So
// the flock is only tried at first, and kept in the end where it can be.
static LockOutcome acquire(int descriptor) {
    if (flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return LOCK_BUSY;
    flock(descriptor, LOCK_UN);
    const int cause = fcntl(descriptor, F_SETLK, &(struct flock){.l_type = F_WRLCK}) ? errno : 0;
    if (cause == EAGAIN || (cause == EACCES && has_record_lock(descriptor) == 1))
        return LOCK_BUSY;
    const bool has_flock = flock(descriptor, LOCK_EX | LOCK_NB) == 0;
    errno = cause;
    if (cause == ENOLCK || cause == ENOSYS || cause == EOPNOTSUPP || cause == EINVAL)
        return has_flock ? LOCK_TAKEN : LOCK_UNSUPPORTED;
    return cause ? LOCK_FAILED : LOCK_TAKEN;
}

// The file may have been removed, or its directory moved, since it was opened.
static LockOutcome review_name(int descriptor, const char *path) {
    struct stat opened, named;
    if (fstat(descriptor, &opened) != 0 || stat(path, &named) != 0)
        return errno == ENOENT ? LOCK_BUSY : LOCK_FAILED;
    return opened.st_ino == named.st_ino && opened.st_dev == named.st_dev ? LOCK_TAKEN : LOCK_BUSY;
}

// Through the lock's own descriptor, since closing any other would end an fcntl lock.
static bool read_holder(int descriptor, Lock *into) {
    const ssize_t length = pread(descriptor, into->holder, sizeof into->holder - 1, 0);
    into->holder[length > 0 ? length : 0] = '\0';
    into->holder[strcspn(into->holder, "\n")] = '\0';
    return length >= 0;
}

static LockOutcome sign(Lock *lock, const char *note) {
    char host[64] = "";
    gethostname(host, sizeof host - 1);
    snprintf(lock->holder, sizeof lock->holder, "process %ld on %s%s", (long)getpid(), host, note);
    return dprintf(lock->descriptor, "%s\n", lock->holder) > 0 ? LOCK_TAKEN : LOCK_FAILED;
}

LockOutcome lock_take(Lock *lock, const char *path, const char *note) {
    *lock = (Lock){.was_left = access(path, F_OK) == 0 || errno != ENOENT};
    lock->descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (lock->descriptor < 0)
        return LOCK_FAILED;
    const LockOutcome acquired = acquire(lock->descriptor);
    int cause = errno;
    LockOutcome outcome = acquired;
    if (acquired == LOCK_TAKEN || acquired == LOCK_UNSUPPORTED) {
        outcome = review_name(lock->descriptor, path);
        if (outcome == LOCK_TAKEN && (outcome = sign(lock, note)) == LOCK_TAKEN) {
            lock->path = text_format("%s", path);
            errno = cause;
            return acquired;
        }
        cause = errno;
    }
    read_holder(lock->descriptor, lock);
    close(lock->descriptor);
    errno = cause;
    return outcome;
}

LockOutcome lock_review(const Lock *lock) {
    const LockOutcome named = review_name(lock->descriptor, lock->path);
    Lock now;
    if (named != LOCK_TAKEN)
        return named;
    if (!read_holder(lock->descriptor, &now))
        return LOCK_FAILED;
    return strcmp(now.holder, lock->holder) == 0 ? LOCK_TAKEN : LOCK_BUSY;
}

static void end(Lock *lock, int (*tidy)(const Lock *lock)) {
    if (!lock->path)
        return;
    if (lock_review(lock) == LOCK_TAKEN)
        tidy(lock);
    close(lock->descriptor);
    free(lock->path);
    *lock = (Lock){0};
}

static int empty_file(const Lock *lock) {
    return ftruncate(lock->descriptor, 0);
}

static int remove_file(const Lock *lock) {
    return unlink(lock->path);
}

void lock_release(Lock *lock) {
    end(lock, empty_file);
}

void lock_remove(Lock *lock) {
    end(lock, remove_file);
}

int lock_is_held(const char *path) {
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return errno == ENOENT ? 0 : -1;
    int is_held = has_record_lock(descriptor);
    if (is_held < 1 && flock(descriptor, LOCK_SH | LOCK_NB) == 0)
        is_held = 0;
    else if (is_held < 1 && errno == EWOULDBLOCK)
        is_held = 1;
    close(descriptor);
    return is_held;
}
