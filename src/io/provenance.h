// Where a file came from.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// The Markov chain that a configuration belongs to, and with it all that is measured on it.
// It holds no pointers. If it is zeroed, nothing is known.
typedef struct {
    char ensemble[128]; // the same for all chains of one lattice and action; may be empty
    int64_t replica, seed;
    bool is_thermalising;
    bool has_replica, has_seed, has_thermalising;
} Lineage;

// Whether what is known of both tells them apart.
bool lineages_contradict(const Lineage *a, const Lineage *b);

typedef struct {
    const char *input;    // as the user wrote it
    const char *settings; // with overrides and defaults
    const char *device;
    Lineage lineage;
    const char *couplings; // of the ensemble, as input text; may be NULL
} Provenance;
