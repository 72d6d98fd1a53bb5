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

// Collective. Whether any two ranks share a host. A rank with an echo shares its own.
bool shared_memory_is_of_use(const Comm *comm);

// Collective. It has no segments anywhere if any host cannot spare the memory.
SharedMemory shared_memory_create(const Comm *comm, size_t bytes);
void shared_memory_destroy(SharedMemory *memory);

// For a segment that has been taken out of that. Accepts NULL.
void shared_segment_unmap(char *segment, size_t bytes);

// NULL if this rank cannot reach it.
static inline char *shared_segment(const SharedMemory *memory, int rank) {
    return memory->segments ? memory->segments[rank] : NULL;
}
