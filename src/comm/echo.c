#include "comm/echo.h"

#include <stdlib.h>

#include "base/memory.h"
#include "comm/private.h"

// The message of one tag on its way back.
typedef struct {
    uint64_t *words;
    int room;
} Reply;

static void send_back(const Comm *comm, const MPI_Status *status, Reply *reply,
                      MPI_Request *request) {
    int count = 0;
    MPI_Get_count(status, MPI_UINT64_T, &count);
    MPI_Wait(request, MPI_STATUS_IGNORE);
    if (count > reply->room)
        *reply = (Reply){reallocate(reply->words, (size_t)count, sizeof(uint64_t)), count};
    MPI_Recv(reply->words, count, MPI_UINT64_T, 0, status->MPI_TAG, comm->world, MPI_STATUS_IGNORE);
    MPI_Isend(reply->words, count, MPI_UINT64_T, 0, status->MPI_TAG, comm->world, request);
}

static void serve(const Comm *comm) {
    Reply replies[TAG_COUNT] = {0};
    MPI_Request requests[TAG_COUNT];
    for (int tag = 0; tag < TAG_COUNT; tag++)
        requests[tag] = MPI_REQUEST_NULL;
    MPI_Status status;
    do {
        MPI_Probe(0, MPI_ANY_TAG, comm->world, &status);
        send_back(comm, &status, &replies[status.MPI_TAG], &requests[status.MPI_TAG]);
    } while (status.MPI_TAG != TAG_END);
    MPI_Waitall(TAG_COUNT, requests, MPI_STATUSES_IGNORE);
    for (int tag = 0; tag < TAG_COUNT; tag++)
        free(replies[tag].words);
}

static void round_trip(const Comm *comm, const void *bytes, size_t size, int tag) {
    const int count = (int)(size / 8), partner = comm->size - 1;
    uint64_t *back = allocate((size_t)count + 1, sizeof *back);
    TIMED(comm, MPI_Sendrecv(bytes, count, MPI_UINT64_T, partner, tag, back, count, MPI_UINT64_T,
                             partner, tag, comm->world, MPI_STATUS_IGNORE));
    free(back);
}

void count_collective(const Comm *comm, const void *bytes, size_t size) {
    comm->traffic->sums += !comm_is_alone(comm);
    if (comm->echo)
        round_trip(comm->echo, bytes, size, TAG_SUM);
}

Comm *echo_begin(const Comm *comm) {
    if (!comm_is_root(comm)) {
        serve(comm);
        return NULL;
    }
    Comm *lone = allocate(1, sizeof *lone);
    *lone = *comm->alone;
    lone->echo = comm;
    return lone;
}

void echo_end(Comm *lone) {
    if (lone)
        round_trip(lone->echo, NULL, 0, TAG_END);
    free(lone);
}
