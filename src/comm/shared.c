// By POSIX calls, since MPI_Win_allocate_shared cannot be relied on to fail cleanly on a host that
// is short of shared memory.
#include "comm/shared.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/memory.h"
#include "comm/private.h"

typedef struct {
    int host;
    char name[60];
} Address;

// Its owner creates it, so that its pages lie near that rank's core. NULL on failure.
static char *map_segment(const char *name, size_t bytes, bool is_own) {
    const int file = shm_open(name, O_RDWR | (is_own ? O_CREAT | O_EXCL : 0), 0600);
    if (file < 0)
        return NULL;
    void *segment = is_own && posix_fallocate(file, 0, (off_t)bytes) != 0
                        ? MAP_FAILED
                        : mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    return segment == MAP_FAILED ? NULL : segment;
}

SharedMemory shared_memory_create(const Comm *comm, size_t bytes) {
    if (!comm->echo && !comm_any(comm, comm->host_rank > 0))
        return (SharedMemory){0};
    SharedMemory memory = {bytes, allocate((size_t)comm->size, sizeof(char *)), comm->size};
    Address own = {comm->host};
    snprintf(own.name, sizeof own.name, "/lqcd-%d-%d-%.6f", comm->rank, getpid(), clock_seconds());
    memory.segments[comm->rank] = map_segment(own.name, bytes, true);
    Address *all = comm_gather(comm, &own, sizeof own);
    bool has_failed = false;
    for (int rank = 0; rank < comm->size; rank++) {
        if (all[rank].host == own.host && rank != comm->rank)
            memory.segments[rank] = map_segment(all[rank].name, bytes, false);
        has_failed |= all[rank].host == own.host && !memory.segments[rank];
    }
    free(all);
    if (comm_any(comm, has_failed))
        shared_memory_destroy(&memory);
    shm_unlink(own.name); // all have it by now, and a kill will leave nothing behind
    return memory;
}

void shared_memory_destroy(SharedMemory *memory) {
    for (int rank = 0; rank < memory->ranks; rank++)
        if (memory->segments[rank])
            munmap(memory->segments[rank], memory->bytes);
    free(memory->segments);
    *memory = (SharedMemory){0};
}
