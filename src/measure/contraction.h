// From whole propagators on the device to correlators in time. All calls are collective. Those
// with a projection overwrite out[channel][momentum][t], with t counted from the source.
#pragma once

#include "dslash/dslash.h"
#include "measure/wick.h"

typedef struct {
    const int *position; // of the source
    double boundary[4];  // of the hadron: the sum over its quarks, less that over its antiquarks
    const int (*momenta)[3];
    int momentum_count;
    double factor;
} Projection;

// The caller releases them.
Buffer *upload_terms(Device *device, const WickTerm *terms, int count);

// Of quarks with an explicit spin. Without one, and for a doublet's whole propagator, the only
// channel is tr(S1 S2^+).
void contract_mesons(const Spinor *quark, const Spinor *antiquark, int spins, const Meson *mesons,
                     int count, const Projection *projection, double complex *out);

// For SU(3). The channels are the BARYONS of the table.
void contract_baryons(const Spinor *quark, const Spinor *other, BaryonTable baryons,
                      const Projection *projection, double complex *out);

// The four channels tr(S2^+ gamma5 J_mu S1) with the conserved currents of a Wilson hop, without
// their kappa. Each is on the link that leaves its site.
void contract_conserved(const Spinor *quark, const Spinor *antiquark, const Dslash *dslash,
                        const Projection *projection, double complex *out);

// Adds |x|^2 of some columns of a propagator to pion[t]. That needs no whole propagator.
void contract_pion_columns(double *pion, const Spinor *x, int source_time);
