// Timing MPI with one device: a rank works alone, but each of its messages and sums goes to a
// partner, which sends it back.
#pragma once

#include "comm/comm.h"

// Collective over two ranks, or over one that is its own partner. The root gets a Comm of itself
// alone. The partner sends messages back until the root ends that, and then gets NULL.
Comm *echo_begin(const Comm *comm);

// Accepts NULL.
void echo_end(Comm *lone);
