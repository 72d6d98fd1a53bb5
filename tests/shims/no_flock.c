// Preloaded, it makes every file system one that lacks flock, as some NFS and Lustre mounts do.
#include <errno.h>
#include <sys/file.h>

int flock(int fd, int operation) {
    (void)fd, (void)operation;
    errno = ENOLCK;
    return -1;
}
