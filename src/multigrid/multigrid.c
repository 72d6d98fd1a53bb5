#include "multigrid/multigrid.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/memory.h"
#include "multigrid/hierarchy.h"

// Several columns restart sooner, for the sake of memory.
enum { RESTART = 8, RESTART_OF_ONE_COLUMN = 12, PATIENCE = 80, PASSES_AFTER_FAILURE = 2 };

// In iterations for each tenfold fall of the residual: what counts as slow in any case, and how
// much worse than after the setup it may get as the links move.
static const double SLOW_PACE = 4, DECAY = 1.3;

// Solves that gain fewer digits tell too little.
static const double TELLING_DIGITS = 4;

// On the same links, more than this would not help.
enum { MOST_IMPROVEMENTS = 2 };

// An operator on some links. Zeroed, it is like none.
typedef struct {
    uint64_t version;
    QuarkSettings quark;
    double shift;
} Problem;

// How well the subspace has served since it was set up.
typedef struct {
    uint64_t first_version, adapted_version; // of the links of the setup, and of the last passes
    int improvements;                        // on the latter
    double first_pace;                       // the slowest on the former
    Problem slow, hopeless; // the last to want a better setup, and to fail with the best
} Service;

struct Multigrid {
    Hierarchy hierarchy;
    Service service;
};

Multigrid *multigrid_create(const Gauge *gauge, const MultigridPlan *plan,
                            SolverPrecision precision) {
    Multigrid *multigrid = allocate(1, sizeof *multigrid);
    hierarchy_init(&multigrid->hierarchy, gauge, plan, MIN(32, precision_bits(precision)));
    return multigrid;
}

void multigrid_destroy(Multigrid *multigrid) {
    if (multigrid)
        hierarchy_destroy(&multigrid->hierarchy);
    free(multigrid);
}

const GridLevel *multigrid_finest(const Multigrid *multigrid) {
    return multigrid->hierarchy.levels;
}

bool multigrid_set_up(Multigrid *multigrid, const Dirac *dirac, RandomStream stream, Error *error) {
    const uint64_t version = dirac_gauge(dirac)->version;
    multigrid->service = (Service){version, version};
    return hierarchy_set_up(&multigrid->hierarchy, dirac, stream, error);
}

// One system, M x = b or M^+ x = b.
typedef struct {
    Hierarchy *hierarchy;
    Service *service;
    const Dirac *dirac;
    Problem problem;
    Adjoint adjoint;
    LinearSystem system;
    SolveReport *report;
} Solve;

static bool may_improve(const Solve *solve) {
    return solve->service->adapted_version != solve->problem.version ||
           solve->service->improvements < MOST_IMPROVEMENTS;
}

static bool improve(const Solve *solve, int passes, Error *error) {
    Service *service = solve->service;
    if (service->adapted_version != solve->problem.version)
        service->improvements = 0;
    service->adapted_version = solve->problem.version;
    service->improvements++;
    service->slow = (Problem){0};
    solve->report->improvements++;
    return hierarchy_improve(solve->hierarchy, solve->dirac, passes, error);
}

static void note_pace(const Solve *solve, int iterations, double digits) {
    Service *service = solve->service;
    if (digits < TELLING_DIGITS)
        return;
    const double pace = iterations / digits;
    if (service->first_pace == 0 || solve->problem.version == service->first_version)
        service->first_pace = fmax(service->first_pace, pace);
    const bool has_moved = service->adapted_version != solve->problem.version;
    // The last iteration may have been needed for very little, which matters in a short solve.
    const bool has_decayed = (iterations - 1) / digits > DECAY * service->first_pace;
    if (pace > SLOW_PACE || (has_moved && has_decayed))
        service->slow = solve->problem;
}

static bool attempt(const Solve *solve) {
    hierarchy_aim(solve->hierarchy, solve->dirac, solve->adjoint);
    const GridLevel *finest = solve->hierarchy->levels;
    const LinearSystem *system = &solve->system;
    const int done = solver_most_iterations(solve->report);
    const Fgmres outer = {.m = &finest->matrix.schur,
                          .preconditioner = level_cycle(finest),
                          .restart =
                              system->b->layout.columns > 1 ? RESTART : RESTART_OF_ONE_COLUMN,
                          .tolerance = system->settings->tolerance,
                          .max_iterations = MIN(done + PATIENCE, system->settings->max_iterations)};
    const bool ok = fgmres_solve(&outer, system->x, system->b, system->start, solve->report);
    const int iterations = solver_most_iterations(solve->report) - done;
    solve->report->multigrid_iterations += iterations;
    if (ok)
        note_pace(solve, iterations, log10(solve->report->first_residual / outer.tolerance));
    return ok;
}

// Whether x is worth going on from.
static Start restart_from(const SolveReport *report) {
    for (int c = 0; c < MAX_COLUMNS; c++)
        if (!(report->residual.of[c] <= 1))
            return FROM_ZERO;
    return FROM_GUESS;
}

static bool retreat(const Solve *solve, Error *error) {
    solve->report->retreats++;
    if (!may_improve(solve))
        solve->service->hopeless = solve->problem;
    const FineOperator fine = {*solve->dirac, solve->adjoint};
    const Operator m = fine_matrix(&fine).schur;
    const LinearSystem *system = &solve->system;
    return solve_system(&m, (LinearSystem){system->x, system->b, system->settings}, solve->report,
                        error);
}

static bool is_hopeless(const Solve *solve) {
    const Problem *now = &solve->problem, *failed = &solve->service->hopeless;
    return now->version == failed->version && now->shift == failed->shift &&
           quarks_are_alike(&now->quark, &failed->quark);
}

static bool solve_one(Solve solve, Error *error) {
    const SolverSettings *settings = solve.system.settings;
    solve.report->multigrid_solves++;
    if (is_hopeless(&solve))
        return retreat(&solve, error);
    const bool was_slow = quarks_are_alike(&solve.problem.quark, &solve.service->slow.quark);
    if (was_slow && may_improve(&solve) && !improve(&solve, 1, error))
        return false;
    if (attempt(&solve))
        return true;
    if (!pause_allows_more(solve.system.x->domain->pause, error))
        return false;
    if (solver_most_iterations(solve.report) >= settings->max_iterations)
        return solver_out_of_iterations(settings, solve.report, error);
    if (may_improve(&solve)) {
        solve.system.start = restart_from(solve.report);
        if (!improve(&solve, PASSES_AFTER_FAILURE, error))
            return false;
        if (attempt(&solve))
            return true;
    }
    return retreat(&solve, error);
}

static bool solve_both(void *context, const Dirac *dirac, LinearSystem system, SolveReport *report,
                       Error *error) {
    Multigrid *multigrid = context;
    const Solve for_x = {.hierarchy = &multigrid->hierarchy,
                         .service = &multigrid->service,
                         .dirac = dirac,
                         .problem = {dirac_gauge(dirac)->version, dirac->quark, dirac->shift},
                         .adjoint = PLAIN,
                         .system = system,
                         .report = report};
    Solve for_y = for_x;
    for_y.adjoint = ADJOINT;
    for_y.system =
        (LinearSystem){system.y, system.x, system.y_settings ? system.y_settings : system.settings,
                       system.y_start};
    return solve_one(for_x, error) && (!system.y || solve_one(for_y, error));
}

SchurSolver multigrid_solver(Multigrid *multigrid) {
    return (SchurSolver){multigrid, solve_both};
}

void multigrid_log_retreats(Log *log, const char *label, int retreats) {
    if (retreats)
        log_notice(log, "%s: the multigrid failed %d times, and fell back to a Krylov method",
                   label, retreats);
}
