// Private to src/comm.
#pragma once

#include <mpi.h>

#include "base/clock.h"
#include "comm/comm.h"

// The messages of comm/messages.h have their indices as tags.
enum { MAX_MESSAGES = 1024, TAG_SUM = MAX_MESSAGES, TAG_END, TAG_COUNT };

struct Comm {
    MPI_Comm world;
    int rank, size, host_rank;
    int host; // the first rank of the whole job on this host
    Traffic *traffic;
    Comm *alone;
    const Comm *echo; // if set, its last rank sends all messages back
};

#define TIMED(comm, call)                                              \
    do {                                                               \
        const double started_ = clock_seconds();                       \
        call;                                                          \
        (comm)->traffic->seconds_waited += clock_seconds() - started_; \
    } while (0)

// Counts a call in which all ranks wait for each other. An echo sends its bytes there and back.
void count_collective(const Comm *comm, const void *bytes, size_t size);
