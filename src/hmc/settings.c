#include "hmc/settings.h"

#include <math.h>

#include "solver/chronology.h"

// A rough force only says where the second is taken, which is a small step away.
static const double ROUGH_FACTOR = 1000, ROUGHEST_TOLERANCE = 1e-4;

// A multigrid's solution depends on earlier links, so that a trajectory is only as reversible as
// its forces are exact.
static const double REVERSIBLE_TOLERANCE = 5e-10;

// The residual whose square is beyond the rounding of most actions.
static const double ENOUGH_FOR_ACTIONS = 1e-9;

const Key HMC_SOLVER_KEYS[] = {
    {METHOD_KEY},
    {PRECISION_KEY},
    {TOLERANCE_KEY, .fallback = "1e-11",
     .help = "the relative residual in heatbaths; actions are at least as exact"},
    {KEY(HmcSolver, force_tolerance, KEY_REAL), TOLERANCE_RULES, .fallback = "1e-8",
     .help = "the relative residual in forces"},
    {KEY(HmcSolver, gradient_tolerance, KEY_REAL), TOLERANCE_RULES, .optional = true,
     .help = "that in the first force of a force-gradient step; chosen if absent"},
    {KEY(HmcSolver, rational_error, KEY_REAL), TOLERANCE_RULES, .optional = true,
     .help = "of rational approximations in forces; the force tolerance if absent"},
    {KEY(HmcSolver, weigh_poles, KEY_BOOL), .fallback = "false",
     .help = "whether a pole whose residue is below 1 has its tolerance divided by that"},
    {KEY(HmcSolver, chronology, KEY_INT), .max = MAX_CHRONOLOGY, .fallback = "0",
     .help = "past solutions of the trajectory from which a force's solve starts"},
    {ITERATIONS_KEY},
    {0},
};

SolverSettings solver_for_actions(const HmcSolver *solver) {
    SolverSettings settings = solver->action;
    settings.tolerance =
        fmax(settings.tolerance, fmin(ENOUGH_FOR_ACTIONS, pow(settings.tolerance, 0.75)));
    return settings;
}

static double rough_tolerance(const HmcSolver *solver) {
    const double usual = solver->force_tolerance;
    return solver->gradient_tolerance > 0
               ? solver->gradient_tolerance
               : fmax(usual, fmin(ROUGH_FACTOR * usual, ROUGHEST_TOLERANCE));
}

SolverSettings solver_for_forces(const HmcSolver *solver, bool is_rough) {
    SolverSettings settings = solver->action;
    settings.tolerance = is_rough ? rough_tolerance(solver) : solver->force_tolerance;
    if (settings.method != METHOD_MULTIGRID)
        settings.standby_tolerance = REVERSIBLE_TOLERANCE * (is_rough ? ROUGH_FACTOR : 1);
    return settings;
}

double solver_rational_error(const HmcSolver *solver) {
    return solver->rational_error > 0 ? solver->rational_error : solver->force_tolerance;
}
