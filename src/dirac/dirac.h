// The Dirac operator D = 1 - kappa H, and its Schur complement on the odd sites,
// M = 1 - kappa^2 H_oe H_eo, which has the same determinant. All calls that take fields are
// collective.
#pragma once

#include "dirac/hopping.h"
#include "dirac/quark.h"
#include "solver/solver.h"

typedef struct {
    Hopping *hopping; // shared by all quarks with the same boundary phases
    double kappa;
} Dirac;

Dirac dirac_of(Hopping *hopping, const QuarkSettings *quark);

// out = D in, or D^+ in.
void dirac_apply(const Dirac *dirac, Spinor *out, const Spinor *in, Adjoint adjoint);

// M, for fields on odd sites. It refers to `dirac`, which must outlive it.
Operator dirac_schur(const Dirac *dirac);

// Overwrites an algebra field with the force of the action factor Re(y^+ M x), at fixed odd x and
// y.
void dirac_schur_force(const Dirac *dirac, Field *force, double factor, const Field *y,
                       const Field *x);

// Solves D x = b through M, until every column of the full system meets the tolerance.
// The report's residuals are those of the full system.
bool dirac_solve(const Dirac *dirac, Spinor *x, const Spinor *b, const SolverSettings *settings,
                 SolveReport *report, Error *error);
