// The physics of a run's action, and how its systems are solved.
#pragma once

#include "fermion/quark.h"
#include "gauge/action.h"
#include "multigrid/settings.h"
#include "solver/solver.h"

// The input's group `solver`.
typedef struct {
    // For the heatbath and the accept step. It comes first, for the keys that it shares.
    SolverSettings action;
    double force_tolerance; // takes the place of its tolerance in molecular dynamics
    int chronology;         // past solutions that molecular dynamics keeps for guesses
} HmcSolver;

extern const Key HMC_SOLVER_KEYS[];

SolverSettings solver_for_forces(const HmcSolver *solver);

typedef struct {
    GaugeSettings gauge;
    QuarkSettings *quarks;
    int quark_count;
    double boundary[4];
    HmcSolver solver;
    MultigridSettings multigrid;
} ActionSettings;
