// The physics of a run's action, and how its systems are solved.
#pragma once

#include "fermion/quark.h"
#include "gauge/action.h"
#include "multigrid/standby.h"

// The input's group `solver`.
typedef struct {
    // For the heatbath and the accept step. It comes first, for the keys that it shares.
    SolverSettings action;
    double force_tolerance; // takes the place of its tolerance in molecular dynamics
    // For the first force of a force-gradient step, and of rational approximations in forces.
    // Unless they are positive, they follow from the last.
    double gradient_tolerance, rational_error;
    bool weigh_poles; // whether a small residue loosens its pole's tolerance
    int chronology;   // past solutions that molecular dynamics keeps for guesses
} HmcSolver;

extern const Key HMC_SOLVER_KEYS[];

// A solver that starts from earlier solutions, or keeps a subspace, gives another force on the way
// back. So it needs a force tolerance of at most the second.
bool solver_has_memory(const HmcSolver *solver);
#define TOLERANCE_WITH_MEMORY 1e-9

// For solves whose residual enters an action only in second order.
SolverSettings solver_for_actions(const HmcSolver *solver);

// For the two halves of a LinearSystem.
typedef struct {
    SolverSettings x, y;
} SolverPair;

// A rough force is the first of a force-gradient step. `step` is that between the shifts of a
// ratio, and 1 for other terms.
SolverPair solver_for_forces(const HmcSolver *solver, bool is_rough, double step);

// The relative error of a rational approximation in forces.
double solver_rational_error(const HmcSolver *solver);

typedef struct {
    GaugeSettings gauge;
    QuarkSettings *quarks;
    int quark_count;
    double boundary[4];
    HmcSolver solver;
    MultigridSettings multigrid;
    MultigridUse multigrid_use; // no key sets it; see src/run/forecast.h
} ActionSettings;

int action_hisq_flavours(const ActionSettings *action);
