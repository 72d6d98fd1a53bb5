// The inverse of the Schur complement of a small coarsest level, as a full matrix. No iteration
// then slows down as the quark gets lighter. All calls that take fields or buffers are collective.
#pragma once

#include "multigrid/coarse.h"

// Whether a level with so many vectors is small enough. It must lie on one rank without halos, or
// be agglomerated.
bool dense_is_affordable(const Device *device, const Lattice *lattice, int vectors);

// Room for it, which the caller releases.
Buffer *dense_create(Space space);

// Must follow each coarse_invert_sites.
void dense_invert(Buffer *inverse, const Coarse *coarse);

// x = M^-1 b
void dense_solve(const Buffer *inverse, Space space, Field *x, const Field *b);
