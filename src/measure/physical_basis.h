// Propagators of twisted-mass quarks in the physical basis: R S R, with R = exp(i omega gamma5 tau3
// / 2) and tan omega = mu / m for the untwisted mass m (Frezzotti et al., hep-lat/0101001). There a
// doublet's mass is diagonal in the eigenvectors of tau1 (Baron et al., arXiv:1005.2042).
#pragma once

#include "dslash/spinor.h"
#include "fermion/quark.h"

// Those eigenvectors, the lighter first.
typedef enum { STRANGE, CHARM } HeavyFlavour;

extern const char *const HEAVY_FLAVOURS[];

// Which part of a doublet's propagator is meant. Other quarks ignore it.
typedef struct {
    HeavyFlavour sink, source;
} FlavourBlock;

// Collective. A whole propagator with 4 spins, for the caller to destroy.
Spinor physical_propagator(const Spinor *twisted, const QuarkSettings *quark, double untwisted_mass,
                           FlavourBlock block);
