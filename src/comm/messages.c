#include "comm/messages.h"

#include <assert.h>
#include <stdlib.h>

#include "base/memory.h"
#include "comm/private.h"

struct Messages {
    const Comm *comm;
    int count;
    MPI_Request *requests; // those that receive come first
};

Messages *messages_begin(const Comm *comm, int count) {
    assert(count <= MAX_MESSAGES);
    Messages *messages = allocate(1, sizeof *messages);
    *messages = (Messages){comm, count, allocate(2 * (size_t)count, sizeof(MPI_Request))};
    for (int i = 0; i < 2 * count; i++)
        messages->requests[i] = MPI_REQUEST_NULL;
    return messages;
}

static MPI_Comm channel_of(const Comm *comm) {
    return comm->echo ? comm->echo->world : comm->world;
}

static int partner_of(const Comm *comm, int rank) {
    return comm->echo ? comm->echo->size - 1 : rank;
}

void messages_send(Messages *messages, int index, const void *bytes, size_t size, int to) {
    const Comm *comm = messages->comm;
    comm->traffic->messages++;
    MPI_Isend(bytes, (int)(size / 8), MPI_UINT64_T, partner_of(comm, to), index, channel_of(comm),
              &messages->requests[messages->count + index]);
}

void messages_receive(Messages *messages, int index, void *bytes, size_t size, int from) {
    const Comm *comm = messages->comm;
    MPI_Irecv(bytes, (int)(size / 8), MPI_UINT64_T, partner_of(comm, from), index, channel_of(comm),
              &messages->requests[index]);
}

bool messages_has_arrived(Messages *messages, int index) {
    int done = 0;
    TIMED(messages->comm, MPI_Test(&messages->requests[index], &done, MPI_STATUS_IGNORE));
    return done;
}

void messages_await(Messages *messages, int index) {
    TIMED(messages->comm, MPI_Wait(&messages->requests[index], MPI_STATUS_IGNORE));
}

void messages_end(Messages *messages) {
    TIMED(messages->comm,
          MPI_Waitall(2 * messages->count, messages->requests, MPI_STATUSES_IGNORE));
    free(messages->requests);
    free(messages);
}

void comm_shift(const Comm *comm, Shift shift) {
    Messages *messages = messages_begin(comm, 1);
    messages_receive(messages, 0, shift.incoming, shift.bytes, shift.from);
    messages_send(messages, 0, shift.outgoing, shift.bytes, shift.to);
    messages_end(messages);
}
