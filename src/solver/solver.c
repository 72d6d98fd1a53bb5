// Which method runs, and what happens when it fails.
#include "solver/solver.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/memory.h"
#include "base/progress.h"
#include "solver/reliable.h"

// No weight raises a tolerance beyond this.
static const double LOOSEST_WEIGHTED = 1e-2;

const char *const SOLVER_METHODS[] = {"auto", "cg", "bicgstab", "mr", "multigrid", NULL};
const char *const SOLVER_PRECISIONS[] = {"mixed", "double", "single", NULL};

const Key SOLVER_KEYS[] = {
    {METHOD_KEY, .physics = true},
    {PRECISION_KEY, .physics = true},
    {TOLERANCE_KEY, .physics = true, .fallback = "1e-10", .help = "the bound on |b - D x| / |b|"},
    {KEY(SolverSettings, slice_tolerance, KEY_REAL), .max = 1, .optional = true, .physics = true,
     .help = "that on |b - D x| / |x| in each time slice; 1e4 tolerance if absent, 0 for none"},
    {ITERATIONS_KEY},
    {0},
};

double solver_slice_tolerance(const SolverSettings *settings) {
    const double given = settings->slice_tolerance;
    return isnan(given) ? 1e4 * settings->tolerance : given > 0 ? given : INFINITY;
}

void solver_log_trouble(Log *log, const char *label, int restarts, int fallbacks) {
    if (restarts)
        log_notice(log, "%s: the solver broke down and restarted %d times", label, restarts);
    if (fallbacks)
        log_notice(log,
                   "%s: the solver stalled %d times, and fell back to a higher precision or to CG",
                   label, fallbacks);
}

void solver_log_progress(const Domain *domain, int iterations, double residual) {
    progress_heartbeat(device_log(domain->device),
                       "solving, with a residual of %.1e after %d iterations", residual,
                       iterations);
}

static Attempt attempt_of(const KrylovMethod *method, const SolverSettings *settings, Start start) {
    return (Attempt){method, precision_bits(settings->precision), settings->tolerance,
                     settings->max_iterations, start};
}

static double worst_residual(const SolveReport *report) {
    double worst = 0;
    for (int column = 0; column < MAX_COLUMNS; column++)
        worst = fmax(worst, report->residual.of[column]);
    return worst;
}

int solver_most_iterations(const SolveReport *report) {
    int most = 0;
    for (int column = 0; column < MAX_COLUMNS; column++)
        most = MAX(most, report->iterations[column]);
    return most;
}

bool solver_out_of_iterations(const SolverSettings *settings, const SolveReport *report,
                              Error *error) {
    return FAIL(error, STATUS_NUMERICAL,
                "the solver did not converge within solver.max_iterations = %d; "
                "its best residual is %.2e",
                settings->max_iterations, worst_residual(report));
}

#define MAY_BE_SINGULAR ", so the operator may be singular, as it is at the critical kappa"

static bool conclude(Outcome outcome, const SolverSettings *settings, const SolveReport *report,
                     Error *error) {
    switch (outcome) {
    case OUTCOME_CONVERGED:
        return true;
    case OUTCOME_PAUSED:
        return FAIL_LOGGED(error, STATUS_PAUSED);
    case OUTCOME_OUT_OF_ITERATIONS:
        return solver_out_of_iterations(settings, report, error);
    case OUTCOME_STAGNATED:
        return FAIL(error, STATUS_NUMERICAL,
                    "the solver did not converge; it stagnates with a best residual of %.2e%s",
                    worst_residual(report), worst_residual(report) > 1e-6 ? MAY_BE_SINGULAR : "");
    case OUTCOME_DIVERGED:
        return FAIL(error, STATUS_NUMERICAL,
                    "the solver did not converge; it diverges" MAY_BE_SINGULAR);
    default:
        return FAIL(error, STATUS_NUMERICAL, "the solver met a value that is not finite");
    }
}

static bool merits_fallback(Outcome outcome) {
    return outcome == OUTCOME_STAGNATED || outcome == OUTCOME_DIVERGED ||
           outcome == OUTCOME_NOT_FINITE;
}

// Doubles the precision after each stall, up to `most_bits`. Only BiCGStab can have lost ground;
// the others keep their solution.
static Outcome run_rising(Attempt attempt, int most_bits, const Operator *m, Field *x,
                          const Field *b, SolveReport *report) {
    const Outcome outcome = reliable_solve(attempt, m, x, b, report);
    if (!merits_fallback(outcome) || attempt.bits >= most_bits)
        return outcome;
    report->fallbacks++;
    attempt.bits *= 2;
    attempt.start =
        outcome == OUTCOME_STAGNATED && attempt.method != &BICGSTAB ? FROM_GUESS : FROM_ZERO;
    attempt.shifts = NULL;
    return run_rising(attempt, most_bits, m, x, b, report);
}

static Outcome run_cg(Attempt attempt, const Operator *m, Field *x, const Field *b,
                      SolveReport *report) {
    return run_rising(attempt, 64, m, x, b, report);
}

// The method that is tried before CG, or NULL.
static const KrylovMethod *first_choice(const Operator *m, SolverMethod method) {
    if (method == METHOD_MR)
        return &MINIMAL_RESIDUAL;
    return method == METHOD_BICGSTAB || (method != METHOD_CG && !m->needs_cg) ? &BICGSTAB : NULL;
}

static bool solve_from(Start start, const Operator *m, Field *x, const Field *b,
                       const SolverSettings *settings, SolveReport *report, Error *error) {
    const KrylovMethod *first = first_choice(m, settings->method);
    if (first) {
        const Outcome outcome = run_rising(attempt_of(first, settings, start), 32, m, x, b, report);
        if (!merits_fallback(outcome))
            return conclude(outcome, settings, report, error);
        report->fallbacks++;
        start = FROM_ZERO;
    }
    const KrylovMethod *cg = m->is_positive ? &CG_POSITIVE : &CG_LEAST_SQUARES;
    const Outcome outcome = run_cg(attempt_of(cg, settings, start), m, x, b, report);
    return conclude(outcome, settings, report, error);
}

bool solve(const Operator *m, Field *x, const Field *b, const SolverSettings *settings,
           SolveReport *report, Error *error) {
    return solve_from(FROM_ZERO, m, x, b, settings, report, error);
}

bool solve_system(const Operator *m, LinearSystem system, SolveReport *report, Error *error) {
    const SolverSettings *settings = system.settings;
    Field *x = system.x, *y = system.y;
    if (y && settings->method != METHOD_BICGSTAB && settings->method != METHOD_MR) {
        const Outcome outcome =
            run_cg(attempt_of(&CG, settings, system.y_start), m, y, system.b, report);
        operator_apply(m, x, y, ADJOINT);
        return conclude(outcome, settings, report, error);
    }
    const Operator adjoint = operator_adjoint(m);
    return solve_from(system.start, m, x, system.b, settings, report, error) &&
           (!y || solve_from(system.y_start, &adjoint, y, x, settings, report, error));
}

SolverSettings shifted_settings(const ShiftedSystem *system, int k) {
    SolverSettings own = *system->settings;
    const double weight = system->weights ? fabs(system->weights[k]) : 1;
    const double factor = fmax(1, fmin(1 / weight, LOOSEST_WEIGHTED / own.tolerance));
    own.tolerance *= factor;
    own.standby_tolerance *= factor;
    return own;
}

static Attempt attempt_on_shift(const ShiftedSystem *system, int k, Start start) {
    const SolverSettings own = shifted_settings(system, k);
    return attempt_of(system->m->is_positive ? &CG_POSITIVE : &CG, &own, start);
}

// All but the first, which is CG's own.
static Shifts create_others(ShiftedSystem system, const Attempt *first) {
    OtherShift *others = allocate((size_t)system.count, sizeof *others);
    for (int k = 1; k < system.count; k++)
        others[k - 1] = (OtherShift){system.shifts[k] - system.shifts[0],
                                     shifted_settings(&system, k).tolerance / first->tolerance};
    const Shifts shifts =
        shifts_create(system.b, first->bits, others, system.count - 1, system.spectrum);
    free(others);
    return shifts;
}

bool solve_shifted(ShiftedSystem system, SolveReport *report, Error *error) {
    Attempt attempt = attempt_on_shift(&system, 0, FROM_ZERO);
    Shifts others = {0};
    if (system.count > 1) {
        attempt.bits = MAX(attempt.bits, 32); // no reliable update reaches the other shifts
        others = create_others(system, &attempt);
        attempt.shifts = &others;
    }
    Outcome outcome = run_cg(attempt, system.m, system.y, system.b, report);
    if (others.steps && outcome == OUTCOME_CONVERGED)
        shifts_find_spectrum(&others, system.shifts[0], system.spectrum);
    for (int k = 1; k < system.count && outcome == OUTCOME_CONVERGED; k++) {
        shifts_get_solution(&others, k - 1, &system.y[k]);
        outcome = run_cg(attempt_on_shift(&system, k, FROM_GUESS), &system.m[k], &system.y[k],
                         system.b, report);
    }
    shifts_destroy(&others);
    return conclude(outcome, system.settings, report, error);
}
