// A sea quark's determinant as a product, in terms of the Schur complement M of
// src/fermion/dirac.h. Each factor becomes one term of the HMC's action.
#pragma once

#include "solver/spectrum.h"

typedef enum {
    FACTOR_PAIR,       // det(M M^+), at a shift
    FACTOR_RATIO,      // the same, over that at the next shift
    FACTOR_SINGLE,     // det(M M^+)^(1/2), where gamma5 tau1 M is Hermitian
    FACTOR_POLES,      // the part of that which its poles from a shift to the next stand for
    FACTOR_ROOTED,     // det(M)^(flavours / 4) of a positive M, over that at any next shift
    FACTOR_EVEN_SITES, // |det A_ee|^flavours
} FactorType;

typedef struct {
    FactorType type;
    int flavours;
    double shift, next_shift; // as the user gives them
    double unit;              // from those to the shifts of dirac_shifted
    // For a rational approximation, a range of eigenvalues. That of a rooted factor bounds those of
    // the rescaled M on any links. Else it is where the range starts out, or NaN.
    Spectrum range;
    Spectrum typical; // of a single flavour's M M^+ for forecasts, or of a rooted one's forces
} Factor;

// It starts zeroed. The caller frees the items.
typedef struct {
    Factor *items;
    int count;
} Factors;

void factors_add(Factors *factors, Factor factor);
