// The Galerkin operator P^+ D P = X + Y, where X stays on a site and Y hops. Another quark mass
// only adds a multiple of 1 and of gamma5 to X. All but creation and destruction is collective.
#pragma once

#include "multigrid/matrix.h"
#include "multigrid/transfer.h"

// For each parity, as in kernels/multigrid/coarse.cl.
typedef struct {
    Space space;
    Buffer *matrices[2], *inverses[2], *neighbours[2];
    Buffer *order[2]; // on a split lattice, the sites that read no ghosts and then the others
} Coarse;

Coarse coarse_create(Space space);
void coarse_destroy(Coarse *coarse);

// Computes X and Y from the finer matrix, `width` columns at a time.
void coarse_build(Coarse *coarse, const Transfer *transfer, const LevelMatrix *fine, int width);

// Must follow that. From now on, X^-1 stands for the inverse of X + mass + i twist gamma5.
void coarse_invert_sites(Coarse *coarse, double mass, double twist);

// Its Schur complement is that of 1 + X^-1 Y. It refers to `coarse`, which must outlive it.
LevelMatrix coarse_matrix(const Coarse *coarse);

// out = X in, on one parity.
void coarse_multiply(const Coarse *coarse, Field *out, const Field *in);

// out = X^-1 (source - Y in), where either field may be NULL for 0.
void coarse_solve_sites(const Coarse *coarse, Field *out, const Field *source, const Field *in);
