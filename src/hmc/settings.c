#include "hmc/settings.h"

#include <math.h>

#include "solver/chronology.h"

// A rough force only says where the second is taken, which is a small step away. It must still
// resolve the low modes, since the step is not small for them.
static const double ROUGH_FACTOR = 100, ROUGHEST_TOLERANCE = 1e-4;

// A multigrid's solution depends on earlier links, so that a trajectory is only as reversible as
// its forces are exact.
static const double REVERSIBLE_TOLERANCE = 5e-10, ROUGH_REVERSIBLE_FACTOR = 30;

// Smaller steps between the shifts of a ratio change the tolerances no further.
static const double LEAST_STEP_FOR_X = 1e-4, LEAST_STEP_FOR_Y = 0.02;

// The residual whose square is beyond the rounding of most actions.
static const double ENOUGH_FOR_ACTIONS = 1e-9;

const Key HMC_SOLVER_KEYS[] = {
    {METHOD_KEY},
    {PRECISION_KEY},
    {TOLERANCE_KEY, .fallback = "1e-11",
     .help = "the relative residual in heatbaths; it also sets that of actions"},
    {KEY(HmcSolver, force_tolerance, KEY_REAL), TOLERANCE_RULES, .fallback = "1e-8",
     .help = "the relative residual in forces"},
    {KEY(HmcSolver, gradient_tolerance, KEY_REAL), TOLERANCE_RULES, .optional = true,
     .help = "the relative residual in the first force of a force-gradient step; chosen if absent"},
    {KEY(HmcSolver, rational_error, KEY_REAL), TOLERANCE_RULES, .optional = true,
     .help =
         "the relative error of rational approximations in forces; the force tolerance if absent"},
    {KEY(HmcSolver, weigh_poles, KEY_BOOL), .fallback = "false",
     .help = "whether a pole whose residue is below 1 has its tolerance divided by that"},
    {KEY(HmcSolver, chronology, KEY_INT), .max = MAX_CHRONOLOGY, .fallback = "0",
     .help = "past solutions of the trajectory from which a force's solve starts"},
    {ITERATIONS_KEY},
    {0},
};

bool solver_has_memory(const HmcSolver *solver) {
    return solver->chronology || solver->action.method == METHOD_MULTIGRID;
}

SolverSettings solver_for_actions(const HmcSolver *solver) {
    SolverSettings settings = solver->action;
    settings.tolerance =
        fmax(settings.tolerance, fmin(ENOUGH_FOR_ACTIONS, pow(settings.tolerance, 0.75)));
    return settings;
}

static double rough_tolerance(const HmcSolver *solver, double weight) {
    const double usual = solver->force_tolerance;
    return solver->gradient_tolerance > 0
               ? solver->gradient_tolerance
               : fmax(usual, fmin(ROUGH_FACTOR * usual, weight * ROUGHEST_TOLERANCE));
}

// The source of a ratio is poor in low modes, whose error passes through two inverses. Its y only
// meets x - phi, which is as small as the step.
SolverPair solver_for_forces(const HmcSolver *solver, bool is_rough, double step) {
    const double weight = sqrt(fmax(LEAST_STEP_FOR_X, fmin(1, step)));
    SolverPair own = {solver->action};
    own.x.tolerance = is_rough ? rough_tolerance(solver, weight) : solver->force_tolerance;
    if (own.x.method != METHOD_MULTIGRID)
        own.x.standby_tolerance = REVERSIBLE_TOLERANCE * (is_rough ? ROUGH_REVERSIBLE_FACTOR : 1);
    own.y = own.x;
    own.x.standby_tolerance *= weight;
    own.y.standby_tolerance /= fmax(LEAST_STEP_FOR_Y, fmin(1, step));
    return own;
}

double solver_rational_error(const HmcSolver *solver) {
    return solver->rational_error > 0 ? solver->rational_error : solver->force_tolerance;
}

int action_hisq_flavours(const ActionSettings *action) {
    int count = 0;
    for (int i = 0; i < action->quark_count; i++)
        count += action->quarks[i].links.scheme == LINKS_HISQ ? action->quarks[i].flavours : 0;
    return count;
}
