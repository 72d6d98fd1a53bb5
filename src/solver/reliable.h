// Private to src/solver: one method in one precision, kept honest by reliable updates
// (Sleijpen and van der Vorst, Computing 56 (1996) 141; Clark et al., arXiv:0911.3191).
#pragma once

#include "solver/krylov.h"
#include "solver/solver.h"

typedef struct {
    const KrylovMethod *method;
    int bits;
    double tolerance;
    int max_iterations; // counting those already in the report
    Start start;
    Shifts *shifts; // if set, CG from zero takes them along until it first restarts
} Attempt;

// In rising order of gravity.
typedef enum {
    OUTCOME_CONVERGED,
    OUTCOME_STAGNATED,
    OUTCOME_DIVERGED,
    OUTCOME_NOT_FINITE,
    OUTCOME_OUT_OF_ITERATIONS,
    OUTCOME_PAUSED,
} Outcome;

// Collective. Solves the method's system, and returns the gravest outcome of a column.
Outcome reliable_solve(Attempt attempt, const Operator *m, Field *x, const Field *b,
                       SolveReport *report);
