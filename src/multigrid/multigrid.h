// Adaptive aggregation multigrid (Babich et al., arXiv:1005.3043; Frommer et al., arXiv:1303.1377),
// as a solver of a Dirac operator's Schur complement. Its coarse matrices follow the links and the
// couplings of the operator that it is asked to solve.
#pragma once

#include "fermion/dirac.h"
#include "multigrid/level.h"

typedef struct Multigrid Multigrid;

// Its smoother works in 16 bit for mixed precision, else in 32.
Multigrid *multigrid_create(const Gauge *gauge, const MultigridPlan *plan,
                            SolverPrecision precision);

// Accepts NULL.
void multigrid_destroy(Multigrid *multigrid);

// Collective. Finds the subspace for an operator from noise, which is drawn from the stream. The
// result depends on nothing that came before. Fails with STATUS_PAUSED.
bool multigrid_set_up(Multigrid *multigrid, const Dirac *dirac, RandomStream stream, Error *error);

// For a Dirac operator's `solver`, once it is set up. Where convergence has decayed or fails, it
// improves the subspace; if that is not enough it falls back to a Krylov method. The report counts
// both.
SchurSolver multigrid_solver(Multigrid *multigrid);

// Gives notice of any such retreats in the solves that `label` names.
void multigrid_log_retreats(Log *log, const char *label, int retreats);

// For tests.
const GridLevel *multigrid_finest(const Multigrid *multigrid);
