// Measurements within a run, as files in its folder `online`. They only read the chain's links.
// All calls but the first two are collective.
#pragma once

#include "run/chain.h"
#include "run/directory.h"

typedef struct {
    const Chain *chain;
    RunDirectory *directory;
    const Provenance *provenance;
    Log *log;
    int batch; // of the propagators
} Online;

// The trajectory of the result that has this name; -1 if none has.
int64_t online_number(const char *name);

// The groups of the input that ask for the result with this name, and then NULL.
const char *online_group(const char *name, int index);

// Does what is due at the chain's trajectory and has no file yet, each as a step of the domain's
// pause. A solve that fails costs only its file, with a notice.
bool online_measure(const Online *online, Error *error);
