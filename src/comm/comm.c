#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "comm/private.h"

#define TIMED(comm, call)                                      \
    do {                                                       \
        const double started_ = clock_seconds();               \
        call;                                                  \
        *(comm)->seconds_waited += clock_seconds() - started_; \
    } while (0)

Comm *comm_start(void) {
    // Without a launcher, Open MPI would start a daemon, which takes time and needs ssh.
    setenv("OMPI_MCA_ess_singleton_isolated", "1", false);
    // Unlaunched jobs on one host would share a scratch directory, which the first to end removes
    // while another is starting. A launcher makes the directories that it needs itself.
    setenv("OMPI_MCA_orte_create_session_dirs", "0", false);
    int provided = 0; // OpenCL drivers run threads, but only this one calls MPI
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    Comm *comm = allocate(1, sizeof *comm);
    comm->world = MPI_COMM_WORLD;
    comm->seconds_waited = allocate(1, sizeof(double));
    MPI_Comm_rank(comm->world, &comm->rank);
    MPI_Comm_size(comm->world, &comm->size);
    MPI_Comm host;
    MPI_Comm_split_type(comm->world, MPI_COMM_TYPE_SHARED, comm->rank, MPI_INFO_NULL, &host);
    MPI_Comm_rank(host, &comm->host_rank);
    MPI_Comm_free(&host);
    comm->alone = allocate(1, sizeof *comm);
    *comm->alone = (Comm){MPI_COMM_SELF, 0, 1, 0, comm->seconds_waited, comm->alone};
    return comm;
}

void comm_finish(Comm *comm) {
    free(comm->seconds_waited);
    free(comm->alone);
    free(comm);
    MPI_Finalize();
}

Comm *comm_first_ranks(const Comm *comm, int count) {
    MPI_Comm first;
    MPI_Comm_split(comm->world, comm->rank < count ? 0 : MPI_UNDEFINED, comm->rank, &first);
    if (comm->rank >= count)
        return NULL;
    Comm *part = allocate(1, sizeof *part);
    *part = (Comm){first, comm->rank, count, comm->host_rank, comm->seconds_waited, comm->alone};
    return part;
}

void comm_destroy(Comm *comm) {
    if (comm)
        MPI_Comm_free(&comm->world);
    free(comm);
}

const Comm *comm_alone(const Comm *comm) {
    return comm->alone;
}

void comm_abort(const Comm *comm, Status status) {
    if (comm->size > 1)
        MPI_Abort(comm->world, (int)status);
    _Exit((int)status);
}

int comm_rank(const Comm *comm) {
    return comm->rank;
}

int comm_size(const Comm *comm) {
    return comm->size;
}

bool comm_is_root(const Comm *comm) {
    return comm->rank == 0;
}

int comm_host_rank(const Comm *comm) {
    return comm->host_rank;
}

double comm_seconds_waited(const Comm *comm) {
    return *comm->seconds_waited;
}

bool comm_agree(const Comm *comm, bool ok, Error *error) {
    int first_failed = ok ? comm->size : comm->rank;
    TIMED(comm, MPI_Allreduce(MPI_IN_PLACE, &first_failed, 1, MPI_INT, MPI_MIN, comm->world));
    if (first_failed == comm->size)
        return true;
    TIMED(comm, MPI_Bcast(error, sizeof *error, MPI_BYTE, first_failed, comm->world));
    return false;
}

void comm_rest(const Comm *comm) {
    MPI_Request barrier;
    MPI_Ibarrier(comm->world, &barrier);
    for (int done = 0; MPI_Test(&barrier, &done, MPI_STATUS_IGNORE), !done;)
        usleep(500);
}

bool comm_any(const Comm *comm, bool own) {
    TIMED(comm, MPI_Allreduce(MPI_IN_PLACE, &own, 1, MPI_C_BOOL, MPI_LOR, comm->world));
    return own;
}

void comm_broadcast(const Comm *comm, void *bytes, size_t size) {
    TIMED(comm, MPI_Bcast(bytes, (int)size, MPI_BYTE, 0, comm->world));
}

void comm_broadcast_text(const Comm *comm, char **text, size_t *size) {
    comm_broadcast(comm, size, sizeof *size);
    if (!comm_is_root(comm))
        *text = allocate(*size + 1, 1);
    comm_broadcast(comm, *text, *size);
}

void *comm_gather(const Comm *comm, const void *bytes, size_t size) {
    void *all = allocate((size_t)comm->size, size);
    TIMED(comm, MPI_Allgather(bytes, (int)size, MPI_BYTE, all, (int)size, MPI_BYTE, comm->world));
    return all;
}

void comm_sum(const Comm *comm, double *values, int count) {
    if (comm->size == 1)
        return;
    double *all = comm_gather(comm, values, (size_t)count * sizeof *values);
    for (int i = 0; i < count; i++) {
        values[i] = 0;
        for (int rank = 0; rank < comm->size; rank++)
            values[i] += all[rank * count + i];
    }
    free(all);
}

void comm_maximum(const Comm *comm, double *values, int count) {
    TIMED(comm, MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, MPI_MAX, comm->world));
}

void comm_xor(const Comm *comm, uint32_t *values, int count) {
    TIMED(comm, MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_UINT32_T, MPI_BXOR, comm->world));
}

void comm_shift(const Comm *comm, const Shift *shifts, int count) {
    MPI_Request *requests = allocate(2 * (size_t)count, sizeof(MPI_Request));
    for (int i = 0; i < count; i++)
        MPI_Irecv(shifts[i].incoming, (int)(shifts[i].bytes / 8), MPI_UINT64_T, shifts[i].from, i,
                  comm->world, &requests[i]);
    for (int i = 0; i < count; i++)
        MPI_Isend(shifts[i].outgoing, (int)(shifts[i].bytes / 8), MPI_UINT64_T, shifts[i].to, i,
                  comm->world, &requests[count + i]);
    TIMED(comm, MPI_Waitall(2 * count, requests, MPI_STATUSES_IGNORE));
    free(requests);
}
