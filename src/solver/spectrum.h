// The ends of a spectrum, by the method of Lanczos (J. Res. Nat. Bur. Stand. 45 (1950) 255).
#pragma once

#include "solver/operator.h"

typedef struct {
    double lowest, highest;
} Spectrum;

// Collective. The extreme eigenvalues of M M^+ by Lanczos from `noise`, a 64-bit field of one
// column. They are approached from within, and are typically right to better than a percent. Fails
// with STATUS_NUMERICAL.
bool spectrum_estimate(Spectrum *spectrum, const Operator *m, const Field *noise,
                       int max_iterations, Error *error);

// The same from the steps of a CG solve, which is Lanczos in other terms (Saad, Iterative Methods
// for Sparse Linear Systems, section 6.7.3). False if the solve did not go far enough to tell.
bool spectrum_of_cg(Spectrum *spectrum, const CgStep *steps, int count);
