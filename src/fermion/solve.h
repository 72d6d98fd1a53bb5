// Solving the full Dirac equation through its Schur complement.
#pragma once

#include "fermion/dirac.h"

// Collective. As solve_system for M, but by the operator's own solver if it has one.
bool dirac_solve_schur(const Dirac *dirac, LinearSystem system, SolveReport *report, Error *error);

// Collective. Solves D x = b until every column of the full system meets the tolerance, and fails
// as solvers do. It then goes on until every time slice meets the slice tolerance; to miss that is
// no failure. The report's residuals are those of the full system.
bool dirac_solve(const Dirac *dirac, Spinor *x, const Spinor *b, const SolverSettings *settings,
                 SolveReport *report, Error *error);

typedef struct {
    Spinor *x;
    const Spinor *b;
    const SolverSettings *settings;
    double *midpoint; // if set, a domain-wall quark adds its midpoint's |q|^2 at each global time
} QuarkSystem;

// Collective. x = S b with the four-dimensional propagator S of any kind of quark, in the same way.
// A domain-wall quark reports the residuals of its five-dimensional system.
bool quark_solve(const Dirac *dirac, QuarkSystem system, SolveReport *report, Error *error);
