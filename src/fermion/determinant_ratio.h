// Stochastic estimates of ratios of determinants of Schur complements M. For a noise vector eta on
// the odd sites, with the density exp(-eta^+ eta), each gives an exponent s, and the ratio is the
// mean of exp(-s). All are collective, take one column, and fail as solvers do.
#pragma once

#include <complex.h>

#include "fermion/solve.h"

typedef struct {
    const Field *eta;
    const SolverSettings *solver;
    int64_t iterations; // of all solves so far
} Sample;

// w(low) / w(high), with w(shift) = det (X + shift^2)^2 / (X + 2 shift^2) and X = M M^+ (Luescher
// and Palombi, arXiv:0810.0946). The shifts are those of dirac_shifted.
bool exponent_of_regulator(Sample *sample, const Dirac *dirac, double low, double high,
                           double complex *exponent, Error *error);

// |det M_to / det M_from|^2 (Hasenfratz, Hoffmann and Schaefer, arXiv:0805.2369).
bool exponent_of_pair(Sample *sample, const Dirac *from, const Dirac *to, double complex *exponent,
                      Error *error);

// det M_to / det M_from, if M_to^-1 M_from has a positive Hermitian part, as it does for a small
// step (Finkenrath, Knechtli and Leder, arXiv:1306.3962).
bool exponent_of_flavour(Sample *sample, const Dirac *from, const Dirac *to,
                         double complex *exponent, Error *error);
