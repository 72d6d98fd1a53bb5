// Private to src/comm.
#pragma once

#include <mpi.h>

#include "comm/comm.h"

struct Comm {
    MPI_Comm world;
    int rank, size, host_rank;
    double *seconds_waited;
    Comm *alone;
};
