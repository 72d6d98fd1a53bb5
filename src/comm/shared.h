// Memory that the ranks on a host share. Each has a segment, which the others may read once a
// message has told them that it is ready.
#pragma once

#include "comm/comm.h"

// A zeroed one has no segments.
typedef struct {
    size_t bytes;    // of each segment
    char **segments; // by rank; NULL for those on other hosts
    int ranks;
} SharedMemory;

// Collective. It has no segments anywhere if no two ranks share a host, or if any host cannot give
// the memory. A rank with an echo shares its own.
SharedMemory shared_memory_create(const Comm *comm, size_t bytes);
void shared_memory_destroy(SharedMemory *memory);

// NULL if this rank cannot reach it.
static inline char *shared_segment(const SharedMemory *memory, int rank) {
    return memory->segments ? memory->segments[rank] : NULL;
}
