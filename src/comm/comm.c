#include <stdlib.h>
#include <unistd.h>

#include "base/memory.h"
#include "comm/private.h"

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
    comm->traffic = allocate(1, sizeof *comm->traffic);
    MPI_Comm_rank(comm->world, &comm->rank);
    MPI_Comm_size(comm->world, &comm->size);
    MPI_Comm host;
    MPI_Comm_split_type(comm->world, MPI_COMM_TYPE_SHARED, comm->rank, MPI_INFO_NULL, &host);
    MPI_Comm_rank(host, &comm->host_rank);
    comm->host = comm->rank;
    MPI_Bcast(&comm->host, 1, MPI_INT, 0, host);
    MPI_Comm_free(&host);
    comm->alone = allocate(1, sizeof *comm);
    *comm->alone = (Comm){MPI_COMM_SELF, 0, 1, 0, comm->host, comm->traffic, comm->alone};
    return comm;
}

void comm_finish(Comm *comm) {
    free(comm->traffic);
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
    *part = *comm;
    part->world = first;
    part->size = count;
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
    if (!comm_is_alone(comm))
        MPI_Abort(MPI_COMM_WORLD, (int)status);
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

bool comm_is_alone(const Comm *comm) {
    return comm->size == 1 && !comm->echo;
}

Traffic comm_traffic(const Comm *comm) {
    return *comm->traffic;
}

void comm_count_exchange(const Comm *comm, size_t bytes, bool is_shared) {
    comm->traffic->exchanges++;
    comm->traffic->shared_exchanges += is_shared;
    comm->traffic->halo_bytes += (double)bytes;
}

static void reduce(const Comm *comm, void *values, int count, MPI_Datatype type, MPI_Op how) {
    count_collective(comm, values, 0);
    TIMED(comm, MPI_Allreduce(MPI_IN_PLACE, values, count, type, how, comm->world));
}

bool comm_agree(const Comm *comm, bool ok, Error *error) {
    int first_failed = ok ? comm->size : comm->rank;
    reduce(comm, &first_failed, 1, MPI_INT, MPI_MIN);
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
    reduce(comm, &own, 1, MPI_C_BOOL, MPI_LOR);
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
    count_collective(comm, bytes, size);
    TIMED(comm, MPI_Allgather(bytes, (int)size, MPI_BYTE, all, (int)size, MPI_BYTE, comm->world));
    return all;
}

void comm_maximum(const Comm *comm, double *values, int count) {
    reduce(comm, values, count, MPI_DOUBLE, MPI_MAX);
}

void comm_xor(const Comm *comm, uint32_t *values, int count) {
    reduce(comm, values, count, MPI_UINT32_T, MPI_BXOR);
}
