// Neuberger's overlap operator (hep-lat/9707022), with the height M and the mass m:
//   D = (M + m / 2) + (M - m / 2) gamma5 sign(Q).
// All calls are collective, for a Dirac that has its sign function, and for distinct 64-bit vectors
// of one column. An `accuracy` is that of sign_apply.
#pragma once

#include "dslash/chiral_matrix.h"
#include "fermion/sign.h"

// out = D in, or D^+ in.
void overlap_apply(const Dirac *dirac, Spinor *out, const Spinor *in, Adjoint adjoint,
                   double accuracy);

// The projector on the chirality 1 or -1, times a factor.
static inline ChiralNumber chiral_part(int chirality, double factor) {
    return (ChiralNumber){chirality > 0 ? factor : 0, chirality < 0 ? factor : 0};
}
