// When the multigrid pays; docs/performance.md has the measurements behind this.
#pragma once

#include "fermion/dirac.h"
#include "multigrid/settings.h"

enum { MULTIGRID_COLOURS = 3 };

// Whether its kind has the methods that the multigrid needs.
bool multigrid_can_solve(const QuarkSettings *quark);

// Refuses method = "multigrid" for other colours than those, and for any other quark but a heavy
// doublet beside one that it solves.
bool multigrid_check_quarks(SolverMethod method, const QuarkSettings *quarks, int count,
                            int colours, const Input *input, Error *error);

// Whether it is worth considering at all: in mixed precision, with sizeable blocks, and where each
// rank has the memory of a GPU to itself.
bool multigrid_is_candidate(const Device *device, const Lattice *lattice, const MultigridPlan *plan,
                            const SolverSettings *solver);

// The iterations of CG for each digit of a solve of M M^+ y = b at which the multigrid, once it is
// set up, costs the same.
double multigrid_threshold(const Domain *domain, const MultigridPlan *plan);

// Costs are in iterations of BiCGStab on a propagator.
enum { MULTIGRID_SETUP_COST = 300 };

// Collective. What it would save on one propagator, by a rough Krylov solve of one column. The
// estimate stops once that would pay for the setup. Fails with STATUS_PAUSED.
bool multigrid_saving(const Dirac *dirac, const SolverSettings *solver, double *saving,
                      Error *error);

// The index of the quark whose low modes the setup should see.
int lightest_quark(const QuarkSettings *quarks, int count, const bool *is_eligible);
