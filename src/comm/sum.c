// A sum over ranks by recursive doubling (Thakur, Rabenseifner and Gropp, Int. J. High Perform.
// Comput. Appl. 19 (2005) 49). The order of MPI's own may depend on where the ranks are placed.
#include <stdlib.h>

#include "base/memory.h"
#include "comm/private.h"

typedef struct {
    const Comm *comm;
    double *values, *incoming;
    int count;
} Sum;

static void send_to(const Sum *sum, int rank) {
    MPI_Send(sum->values, sum->count, MPI_DOUBLE, rank, TAG_SUM, sum->comm->world);
}

// Sends the sum so far to one rank, which may be MPI_PROC_NULL, and adds that of another.
static void trade(const Sum *sum, int to, int from) {
    MPI_Sendrecv(sum->values, sum->count, MPI_DOUBLE, to, TAG_SUM, sum->incoming, sum->count,
                 MPI_DOUBLE, from, TAG_SUM, sum->comm->world, MPI_STATUS_IGNORE);
    for (int i = 0; i < sum->count; i++)
        sum->values[i] += sum->incoming[i];
}

// Each rank beyond a power of two leaves its part to one of the first.
static void add_up(const Sum *sum) {
    const int rank = sum->comm->rank, size = sum->comm->size;
    int power = 1;
    while (2 * power <= size)
        power *= 2;
    if (rank >= power) {
        send_to(sum, rank - power);
        MPI_Recv(sum->values, sum->count, MPI_DOUBLE, rank - power, TAG_SUM, sum->comm->world,
                 MPI_STATUS_IGNORE);
        return;
    }
    if (rank + power < size)
        trade(sum, MPI_PROC_NULL, rank + power);
    for (int bit = 1; bit < power; bit *= 2)
        trade(sum, rank ^ bit, rank ^ bit);
    if (rank + power < size)
        send_to(sum, rank + power);
}

void comm_sum(const Comm *comm, double *values, int count) {
    count_collective(comm, values, (size_t)count * sizeof *values);
    if (comm->size == 1)
        return;
    const Sum sum = {comm, values, allocate((size_t)count + 1, sizeof *values), count};
    TIMED(comm, add_up(&sum));
    free(sum.incoming);
}
