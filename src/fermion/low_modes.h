// The low modes of a quark's Dirac operator, and the sign of its determinant. All calls that take a
// Hopping are collective, and fail as eigenpairs_find does.
#pragma once

#include "eigen/eigenpairs.h"
#include "fermion/dirac.h"

// The dimension of the space in which they are sought.
double low_modes_dimension(const QuarkSettings *quark, const int size[4], bool is_open,
                           int colours);

// For a Wilson quark, those of gamma5 D without its twisted mass, and for a doublet those of gamma5
// tau1 D. For a staggered quark, the lambda >= 0 of D = mass +- i lambda; its vectors and residuals
// are those of -H^2 / 4 on the odd sites.
bool low_modes_find(Eigenpairs *found, Hopping *hopping, const QuarkSettings *quark,
                    const EigenSettings *settings, Error *error);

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

// For a quark whose sign may change. The settings' count is ignored. The flow is to be destroyed
// even after a failure.
bool spectral_flow_follow(SpectralFlow *flow, Hopping *hopping, const QuarkSettings *quark,
                          EigenSettings settings, Error *error);
void spectral_flow_destroy(SpectralFlow *flow);
