// Restarted flexible GMRES (Saad, SIAM J. Sci. Comput. 14 (1993) 461), whose preconditioner may be
// any approximate solver. It iterates in 32 bit, and restarts from the true residual in the
// precision of the solution.
#pragma once

#include "solver/basis.h"
#include "solver/solver.h"

typedef struct {
    const void *context;
    // Collective. z = roughly M^-1 r. NULL for no preconditioner.
    void (*apply)(const void *context, Field *z, const Field *r);
    int bits; // of z and r, and so of the basis: 32 or 16
} Preconditioner;

typedef struct {
    const Operator *m;
    Preconditioner preconditioner;
    int restart; // below MAX_BASIS
    double tolerance;
    int max_iterations; // counting those already in the report
    bool is_rough;      // the iterated residual is good enough to end with; only in 32 bit
} Fgmres;

// Collective. Solves M x = b for every column, and returns whether all met the tolerance. It gives
// up when a restart gains less than a tenth, or when the domain's pause asks.
bool fgmres_solve(const Fgmres *fgmres, Field *x, const Field *b, Start start, SolveReport *report);
