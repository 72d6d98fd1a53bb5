#include "hmc/settings.h"

#include "solver/chronology.h"

const Key HMC_SOLVER_KEYS[] = {
    {METHOD_KEY},
    {PRECISION_KEY},
    {TOLERANCE_KEY, .fallback = "1e-11", .help = "the relative residual in actions"},
    {KEY(HmcSolver, force_tolerance, KEY_REAL), TOLERANCE_RULES, .fallback = "1e-8",
     .help = "the relative residual in forces"},
    {KEY(HmcSolver, chronology, KEY_INT), .max = MAX_CHRONOLOGY, .fallback = "0",
     .help = "past solutions of the trajectory from which a force's solve starts"},
    {ITERATIONS_KEY},
    {0},
};

SolverSettings solver_for_forces(const HmcSolver *solver) {
    SolverSettings settings = solver->action;
    settings.tolerance = solver->force_tolerance;
    return settings;
}
