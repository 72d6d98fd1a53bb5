// The ranks of a job. "Collective" means that all ranks must make the call, in the same order.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

enum { MAX_RANKS = 1 << 20 };

typedef struct Comm Comm;

// Collective. Starts MPI, once in a process.
Comm *comm_start(void);

// Collective. Ends MPI.
void comm_finish(Comm *comm);

// Collective, as is destroying it, which accepts NULL. The first `count` ranks by themselves, and
// NULL on the others.
Comm *comm_first_ranks(const Comm *comm, int count);
void comm_destroy(Comm *comm);

// This rank by itself. It lives as long as the Comm that comm_start gave.
const Comm *comm_alone(const Comm *comm);

// Ends all ranks at once, after a fault that only this rank knows of.
_Noreturn void comm_abort(const Comm *comm, Status status);

int comm_rank(const Comm *comm);
int comm_size(const Comm *comm);

// The root is rank 0. It alone prints, and writes small files.
bool comm_is_root(const Comm *comm);

// This rank's place among the ranks on its host.
int comm_host_rank(const Comm *comm);

// Whether nothing of it needs to pass through MPI.
bool comm_is_alone(const Comm *comm);

// What this rank has done in all its Comms.
typedef struct {
    double seconds_waited;
    double sums;                        // and other calls in which all ranks wait for each other
    double exchanges, shared_exchanges; // of halos; the second counts those with shared memory
    double messages, halo_bytes;        // that it has sent
} Traffic;

Traffic comm_traffic(const Comm *comm);
void comm_count_exchange(const Comm *comm, size_t bytes, bool is_shared);

// Collective. True if `ok` is true on all ranks; otherwise all receive the first failed rank's
// error.
bool comm_agree(const Comm *comm, bool ok, Error *error);

// Collective. The root alone evaluates `work`, which is false on failure, and all ranks agree on
// it.
#define ON_ROOT(comm, work, error) comm_agree(comm, !comm_is_root(comm) || (work), error)

// Collective. Sleeps until all ranks have called it, so that a long wait leaves the core to others.
void comm_rest(const Comm *comm);

// Collective. True if it is true on any rank.
bool comm_any(const Comm *comm, bool own);

// Collective. Copies the root's bytes to all ranks.
void comm_broadcast(const Comm *comm, void *bytes, size_t size);

// Collective. Gives all ranks an allocated copy of the root's `*size` bytes, with a NUL after them.
void comm_broadcast_text(const Comm *comm, char **text, size_t *size);

// Collective. Gives all ranks the `size` bytes of each rank, in rank order. The caller frees them.
void *comm_gather(const Comm *comm, const void *bytes, size_t size);

// Collective. Combine values over the ranks, in place. The order of a sum depends only on the
// number of ranks, so it is reproducible and the same everywhere.
void comm_sum(const Comm *comm, double *values, int count);
void comm_maximum(const Comm *comm, double *values, int count);
void comm_xor(const Comm *comm, uint32_t *values, int count);
