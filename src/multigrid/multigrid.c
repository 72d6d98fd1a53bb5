#include "multigrid/multigrid.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/memory.h"

enum { RESTART = 8, PATIENCE = 80, PASSES_AFTER_FAILURE = 2 };

// In iterations for each tenfold fall of the residual: what counts as slow in any case, and how
// much worse than after the setup it may get as the links move.
static const double SLOW_PACE = 4, DECAY = 1.3;

// Solves that gain fewer digits tell too little.
static const double TELLING_DIGITS = 4;

// On the same links, more than this would not help.
enum { MOST_IMPROVEMENTS = 2 };

// What the coarse matrices are of.
typedef struct {
    uint64_t version;
    QuarkSettings quark;
    double shift;
    Phases phases;
} Identity;

static bool has_other_couplings(const Identity *a, const Identity *b) {
    return a->shift != b->shift || !quarks_are_alike(&a->quark, &b->quark);
}

static bool has_other_phases(const Identity *a, const Identity *b) {
    for (int i = 0; i < 16; i++)
        if (a->phases.factor[i / 4][i / 2 % 2][i % 2] != b->phases.factor[i / 4][i / 2 % 2][i % 2])
            return true;
    return false;
}

struct Multigrid {
    MultigridPlan plan;
    GridLevel levels[1 + MAX_COARSE_LEVELS];
    FineOperator fine;
    Identity built;
    Adjoint built_adjoint;
    RandomStream stream;
    uint64_t adapted_version; // of the links that the vectors last saw
    int improvements;         // on those
    double first_pace;        // after the setup; 0 until it is known
    Identity slow, hopeless;  // the last to want a better setup, and to fail with the best; or 0
};

static void add_level(GridLevel *level, const Coarsening *step) {
    GridLevel *coarser = level->coarser = level + 1;
    const Lattice lattice = coarse_lattice(&level->space.domain->lattice, step->block);
    const Space space = {domain_create(level->space.domain->device, &lattice), step->vectors, 2};
    *coarser = (GridLevel){.plan = level->plan,
                           .space = space,
                           .matrix = coarse_matrix(&coarser->coarse),
                           .coarse = coarse_create(space),
                           .bits = 32,
                           .finer = level};
    level->transfer = transfer_create(level->space, space, step->block);
    for (int i = 0; i < step->vectors; i++)
        level->vectors[i] = space_field(level->space, ODD, 32, 1);
}

Multigrid *multigrid_create(const Gauge *gauge, const MultigridPlan *plan,
                            SolverPrecision precision) {
    Multigrid *multigrid = allocate(1, sizeof *multigrid);
    multigrid->plan = *plan;
    multigrid->levels[0] = (GridLevel){.plan = &multigrid->plan,
                                       .space = {gauge->domain, 1, 4 * gauge->colours},
                                       .bits = MIN(32, precision_bits(precision))};
    for (int i = 0; i < plan->coarse_levels; i++)
        add_level(&multigrid->levels[i], &plan->steps[i]);
    return multigrid;
}

void multigrid_destroy(Multigrid *multigrid) {
    for (int i = multigrid ? multigrid->plan.coarse_levels - 1 : -1; i >= 0; i--) {
        GridLevel *level = &multigrid->levels[i];
        for (int k = 0; k < MAX_VECTORS; k++)
            field_destroy(&level->vectors[k]);
        transfer_destroy(&level->transfer);
        coarse_destroy(&level->coarser->coarse);
        domain_destroy(level->coarser->space.domain);
    }
    free(multigrid);
}

const GridLevel *multigrid_finest(const Multigrid *multigrid) {
    return multigrid->levels;
}

static Identity identity_of(const Dirac *dirac) {
    return (Identity){.version = dirac_gauge(dirac)->version,
                      .quark = dirac->quark,
                      .shift = dirac->shift,
                      .phases = *hopping_phases(dirac->dslash.hopping)};
}

// A twisted mass spreads the coarsest eigenvalues along the imaginary axis, where its solver is
// slow unless they keep well away from 0. This is what is added to it there.
static double coarsest_twist(const Multigrid *multigrid) {
    const Dirac *dirac = &multigrid->fine.dirac;
    const Twist own = dirac->kind->twist(dirac);
    const double twist = (own.of[EVEN] + own.of[ODD]) / 2, mu = fabs(twist) / own.unit;
    double factor = multigrid->plan.twist_factor;
    if (isnan(factor))
        factor = fmax(1, fmin(5, 0.02 / mu));
    return (factor - 1) * (multigrid->fine.adjoint == ADJOINT ? -twist : twist);
}

static void point_at(Multigrid *multigrid, const Dirac *dirac, Adjoint adjoint) {
    multigrid->fine = (FineOperator){*dirac, adjoint};
    multigrid->levels[0].matrix = fine_matrix(&multigrid->fine);
}

static void note_built(Multigrid *multigrid) {
    multigrid->built = identity_of(&multigrid->fine.dirac);
    multigrid->built_adjoint = multigrid->fine.adjoint;
}

// The vectors are always those of D. Without a twist, D^+ = gamma5 D gamma5 has the same coarse
// matrices.
static void follow(Multigrid *multigrid, const Dirac *dirac, Adjoint adjoint) {
    const Identity now = identity_of(dirac);
    const Twist twist = dirac->kind->twist(dirac);
    const bool is_twisted = twist.of[EVEN] != 0 || twist.of[ODD] != 0;
    const bool is_other_quark = has_other_couplings(&now, &multigrid->built);
    if (now.version != multigrid->built.version) {
        point_at(multigrid, dirac, PLAIN);
        level_follow(multigrid->levels, coarsest_twist(multigrid));
        note_built(multigrid);
    }
    point_at(multigrid, dirac, adjoint);
    if (has_other_couplings(&now, &multigrid->built) || has_other_phases(&now, &multigrid->built) ||
        (is_twisted && adjoint != multigrid->built_adjoint)) {
        level_rebuild(multigrid->levels, coarsest_twist(multigrid));
        note_built(multigrid);
    }
    if (is_other_quark)
        level_retune(multigrid->levels, multigrid->stream);
    multigrid->levels[0].flips = adjoint != multigrid->built_adjoint;
}

bool multigrid_set_up(Multigrid *multigrid, const Dirac *dirac, RandomStream stream, Error *error) {
    point_at(multigrid, dirac, PLAIN);
    note_built(multigrid);
    multigrid->stream = stream;
    multigrid->adapted_version = multigrid->built.version;
    multigrid->improvements = 0;
    multigrid->first_pace = 0;
    multigrid->slow = multigrid->hopeless = (Identity){0};
    return level_set_up(multigrid->levels, stream, coarsest_twist(multigrid), error);
}

static bool may_improve(const Multigrid *multigrid) {
    return multigrid->adapted_version != multigrid->built.version ||
           multigrid->improvements < MOST_IMPROVEMENTS;
}

static bool improve(Multigrid *multigrid, int passes, SolveReport *report, Error *error) {
    const FineOperator wanted = multigrid->fine;
    follow(multigrid, &wanted.dirac, PLAIN);
    if (multigrid->adapted_version != multigrid->built.version)
        multigrid->improvements = 0;
    multigrid->adapted_version = multigrid->built.version;
    multigrid->improvements++;
    multigrid->slow = (Identity){0};
    report->improvements++;
    if (!level_improve(multigrid->levels, passes, multigrid->stream, coarsest_twist(multigrid),
                       error))
        return false;
    note_built(multigrid);
    follow(multigrid, &wanted.dirac, wanted.adjoint);
    return true;
}

static void note_pace(Multigrid *multigrid, int iterations, double digits) {
    if (digits < TELLING_DIGITS)
        return;
    const double pace = iterations / digits;
    if (multigrid->first_pace == 0)
        multigrid->first_pace = pace;
    const bool has_moved = multigrid->adapted_version != multigrid->built.version;
    if (pace > SLOW_PACE || (has_moved && pace > DECAY * multigrid->first_pace))
        multigrid->slow = multigrid->built;
}

static int most_iterations(const SolveReport *report) {
    int most = 0;
    for (int c = 0; c < MAX_COLUMNS; c++)
        most = MAX(most, report->iterations[c]);
    return most;
}

static bool attempt(Multigrid *multigrid, SchurSystem system, SolveReport *report) {
    const GridLevel *finest = multigrid->levels;
    const int done = most_iterations(report);
    const Fgmres outer = {.m = &finest->matrix.schur,
                          .preconditioner = level_cycle(finest),
                          .restart = RESTART,
                          .tolerance = system.settings->tolerance,
                          .max_iterations = MIN(done + PATIENCE, system.settings->max_iterations)};
    if (!fgmres_solve(&outer, system.x, system.b, system.start, report))
        return false;
    note_pace(multigrid, most_iterations(report) - done,
              log10(report->first_residual / outer.tolerance));
    return true;
}

// Whether x is worth going on from.
static Start restart_from(const SolveReport *report) {
    for (int c = 0; c < MAX_COLUMNS; c++)
        if (!(report->residual.of[c] <= 1))
            return FROM_ZERO;
    return FROM_GUESS;
}

static bool retreat(Multigrid *multigrid, SchurSystem system, SolveReport *report, Error *error) {
    report->retreats++;
    if (!may_improve(multigrid))
        multigrid->hopeless = multigrid->built;
    return solve(&multigrid->levels[0].matrix.schur, system.x, system.b, system.settings, report,
                 error);
}

static bool solve_system(void *context, const Dirac *dirac, SchurSystem system, SolveReport *report,
                         Error *error) {
    Multigrid *multigrid = context;
    Pause *pause = system.x->domain->pause;
    follow(multigrid, dirac, system.adjoint);
    const Identity *now = &multigrid->built;
    if (now->version == multigrid->hopeless.version &&
        !has_other_couplings(now, &multigrid->hopeless))
        return retreat(multigrid, system, report, error);
    const bool was_slow = !has_other_couplings(now, &multigrid->slow);
    if (was_slow && may_improve(multigrid) && !improve(multigrid, 1, report, error))
        return false;
    if (attempt(multigrid, system, report))
        return true;
    if (!pause_allows_more(pause, error))
        return false;
    if (most_iterations(report) >= system.settings->max_iterations)
        return solver_out_of_iterations(system.settings, report, error);
    if (may_improve(multigrid)) {
        system.start = restart_from(report);
        if (!improve(multigrid, PASSES_AFTER_FAILURE, report, error))
            return false;
        if (attempt(multigrid, system, report))
            return true;
    }
    return retreat(multigrid, system, report, error);
}

SchurSolver multigrid_solver(Multigrid *multigrid) {
    return (SchurSolver){multigrid, solve_system};
}

void multigrid_log_retreats(Log *log, const char *label, int retreats) {
    if (retreats)
        log_notice(log, "%s: the multigrid failed %d times, and fell back to a Krylov method",
                   label, retreats);
}
