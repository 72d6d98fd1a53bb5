// From whole propagators on the device to correlators in time. Both calls are collective, and
// overwrite out[channel][momentum][t], with t counted from the source.
#pragma once

#include "dirac/spinor.h"
#include "measure/wick.h"

typedef struct {
    const int *position; // of the source
    double boundary[4];  // of the hadron: the sum over its quarks, less that over its antiquarks
    const int (*momenta)[3];
    int momentum_count;
    double factor;
} Projection;

void contract_mesons(const Spinor *quark, const Spinor *antiquark, const Meson *mesons, int count,
                     const Projection *projection, double complex *out);

// Of staggered quarks, the one channel tr(S1 S2^+).
void contract_goldstone(const Spinor *quark, const Spinor *antiquark, const Projection *projection,
                        double complex *out);

// For SU(3). The channels are all BARYONS.
void contract_baryons(const Spinor *quark, const Projection *projection, double complex *out);
