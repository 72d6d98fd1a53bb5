// Private to src/fermion: the inverse square root of D^+ D, as a sum over poles.
#pragma once

#include "fermion/dirac.h"
#include "rational/approximation.h"

typedef struct {
    const Dirac *dirac; // of a kind that can fuse
    Spectrum range;     // of D^+ D, on the vectors that it is given
    RationalApprox fit; // R, from rational_fit_inverse_root
    double tolerance;   // on |D (x - R(D^+ D) b)|
} InverseRoot;

// Collective. x = R(D^+ D) b for a unit vector b of one column, in the precision of the two.
void inverse_root_apply(const InverseRoot *root, Spinor *x, const Spinor *b);
