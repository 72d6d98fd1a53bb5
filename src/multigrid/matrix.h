// What the multigrid needs of the matrix D of a level, which couples nearest neighbours. All its
// functions are collective.
#pragma once

#include "fermion/kind.h"
#include "multigrid/blocks.h"

typedef struct {
    // Its Schur complement M on the odd sites, which on coarse levels has no adjoint. Its context
    // serves the other functions too, which take 32-bit fields.
    Operator schur;
    void (*apply)(const void *context, Spinor *out, const Spinor *in);
    // The part of D in that comes from the signed direction `dir`, at least on `count` listed
    // sites.
    void (*apply_direction)(const void *context, Field *out, const Field *in, int dir,
                            const Buffer *sites, int count);
    // The even part with which D psi vanishes on the even sites.
    void (*complete_even)(const void *context, Field *even, const Field *odd);
} LevelMatrix;

// D or D^+
typedef struct {
    Dirac dirac;
    Adjoint adjoint;
} FineOperator;

// It refers to `fine`, which must outlive it.
LevelMatrix fine_matrix(const FineOperator *fine);
