// By POSIX calls, since MPI_Win_allocate_shared cannot be relied on to fail cleanly on a host that
// is short of shared memory.
#include "comm/shared.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/memory.h"
#include "comm/private.h"

typedef struct {
    int host;
    char name[60];
} Address;

// MPI's own segments are sparse, and it dies of SIGBUS if they cannot grow. This much is left to it
// for each rank.
enum { BYTES_FOR_MPI = 16 << 20 };

// NULL on failure. It takes no memory yet.
static char *map_segment(int file, size_t bytes) {
    void *segment = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    return segment == MAP_FAILED ? NULL : segment;
}

// Collective. Gives the number of segments on this host, or 0 if one is missing.
static int map_host(const Comm *comm, SharedMemory *memory, const Address *own) {
    Address *all = comm_gather(comm, own, sizeof *own);
    int count = 0;
    bool has_all = true;
    for (int rank = 0; rank < comm->size; rank++) {
        if (all[rank].host != own->host)
            continue;
        const int file = shm_open(all[rank].name, O_RDWR, 0600);
        memory->segments[rank] = map_segment(file, memory->bytes);
        has_all &= memory->segments[rank] != NULL;
        count++;
        if (file >= 0)
            close(file);
    }
    free(all);
    return has_all ? count : 0;
}

static bool has_room(int file, size_t bytes, int segments) {
    struct statvfs disk;
    return segments && fstatvfs(file, &disk) == 0 &&
           disk.f_bavail * disk.f_frsize >= (size_t)segments * (bytes + BYTES_FOR_MPI);
}

bool shared_memory_is_of_use(const Comm *comm) {
    return comm->echo || comm_any(comm, comm->host_rank > 0);
}

// The pages come only once the name is gone, so that a kill leaves none behind. Their owner asks
// for them, so that they lie near its core.
SharedMemory shared_memory_create(const Comm *comm, size_t bytes) {
    SharedMemory memory = {bytes, allocate((size_t)comm->size, sizeof(char *)), comm->size};
    Address own = {comm->host};
    snprintf(own.name, sizeof own.name, "/lqcd-%d-%d-%.6f", comm->rank, getpid(), clock_seconds());
    const int file = shm_open(own.name, O_RDWR | O_CREAT | O_EXCL, 0600);
    const bool is_short = comm_any(comm, !has_room(file, bytes, map_host(comm, &memory, &own)));
    shm_unlink(own.name);
    if (is_short || comm_any(comm, posix_fallocate(file, 0, (off_t)bytes) != 0))
        shared_memory_destroy(&memory);
    if (file >= 0)
        close(file);
    return memory;
}

void shared_segment_unmap(char *segment, size_t bytes) {
    if (segment)
        munmap(segment, bytes);
}

void shared_memory_destroy(SharedMemory *memory) {
    for (int rank = 0; rank < memory->ranks; rank++)
        shared_segment_unmap(memory->segments[rank], memory->bytes);
    free(memory->segments);
    *memory = (SharedMemory){0};
}
