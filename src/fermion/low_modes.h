// The low modes of a quark's Dirac operator. Finding them is collective, and fails as
// eigenpairs_find does.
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

// The same for D + shift, of a Wilson-type operator that has such a Hermitian form.
bool low_modes_find_shifted(Eigenpairs *found, const Dirac *dirac, double shift,
                            const EigenSettings *settings, Error *error);
