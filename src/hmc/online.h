// Measurements within a run, as files in its folder `online`. They only read the chain's links.
// All calls are collective.
#pragma once

#include "hmc/chain.h"
#include "io/array.h"

typedef struct {
    const Chain *chain;
    const Provenance *provenance;
    Log *log;
    int batch; // of the propagators
} Online;

// Removes the results of trajectories after the chain's, which a kill has undone, and its drafts.
void online_cut(const Online *online);

// Does what is due at the chain's trajectory and has no file yet, each as a step of the domain's
// pause. A solve that fails costs only its file, with a notice.
bool online_measure(const Online *online, Error *error);

// Asks for all the memory that it takes.
void online_rehearse(const Chain *chain, int batch);
