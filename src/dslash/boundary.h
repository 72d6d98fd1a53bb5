// Quark fields obey psi(x + L_mu) = exp(i pi boundary[mu]) psi(x).
#pragma once

#include <complex.h>

#include "dslash/phases.h"
#include "lattice/lattice.h"

// A key's `doubt` for phases that look like the factors which other codes take.
const char *boundary_doubt(const void *phases);

// These complete the table entry of a key whose member is a double[4].
#define PHASE_RULES                                                              \
    .length = 4, .by_direction = true, .min = -1e3, .max = 1e3, .physics = true, \
    .doubt = boundary_doubt
#define BOUNDARY_RULES                       \
    PHASE_RULES, .fallback = "[0, 0, 0, 1]", \
                 .help = "quarks pick up exp(i pi boundary) across each boundary"

// exp(i pi turns), exact for whole numbers.
double complex half_turns(double turns);

// As this rank's kernels take them.
Phases boundary_phases(const Lattice *lattice, const double boundary[4]);
