// The sign of a real determinant, from the flow of the lowest eigenvalues with the mass.
#pragma once

#include "fermion/low_modes.h"

// Whether det D is real, and may be negative.
bool quark_may_change_sign(const QuarkSettings *quark);

enum { FLOWING_MODES = 8 };

// The lowest eigenvalues of gamma5 (D + shift), from no shift to one beyond which none can vanish.
typedef struct {
    int count;
    double *shifts, (*values)[FLOWING_MODES];
    int crossings; // of zero, upwards less downwards. det D has the sign (-1)^crossings
    int iterations;
} SpectralFlow;

// Collective. For a quark whose sign may change. It fails as eigenpairs_find does. The settings'
// count is ignored. The flow is to be destroyed even after a failure.
bool spectral_flow_follow(SpectralFlow *flow, Hopping *hopping, const QuarkSettings *quark,
                          EigenSettings settings, Error *error);
void spectral_flow_destroy(SpectralFlow *flow);
