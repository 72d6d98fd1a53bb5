// Preloaded, it makes every file system one that lacks locks, as some NFS and Lustre mounts do.
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <unistd.h>

int flock(int fd, int operation) {
    (void)fd, (void)operation;
    errno = ENOLCK;
    return -1;
}

int fcntl(int fd, int cmd, ...) {
    va_list arguments;
    va_start(arguments, cmd);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);
    return cmd == F_SETLK || cmd == F_GETLK ? flock(fd, 0)
                                            : (int)syscall(SYS_fcntl, fd, cmd, argument);
}
