// The Galerkin operator P^+ D P = X + Y, where X stays on a site and Y hops. It is kept as
// 1 + X^-1 Y, which is the matrix of its level. All but creation and destruction is collective.
#pragma once

#include "multigrid/matrix.h"
#include "multigrid/transfer.h"

typedef struct {
    Space space;
    Buffer *matrices[2], *neighbours[2]; // of kernels/multigrid/coarse.cl, for each parity
} Coarse;

// The complex numbers in the matrices of one parity.
static inline size_t coarse_entries(Space space) {
    return (size_t)lattice_sites(&space.domain->lattice, EVEN) * STENCIL_POINTS * 4 * space.cells *
           space.cells;
}

Coarse coarse_create(Space space);
void coarse_destroy(Coarse *coarse);

// Computes it from the finer matrix, `width` columns at a time. X gets i twist gamma5 added.
void coarse_build(Coarse *coarse, const Transfer *transfer, const LevelMatrix *fine, double twist,
                  int width);

// It refers to `coarse`, which must outlive it.
LevelMatrix coarse_matrix(const Coarse *coarse);

// out = X^-1 in, on one parity.
void coarse_divide(const Coarse *coarse, Field *out, const Field *in);

// out = source - X^-1 Y in
void coarse_subtract_hop(const Coarse *coarse, Field *out, const Field *source, const Field *in);
