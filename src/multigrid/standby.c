#include "multigrid/standby.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "fermion/kind.h"
#include "field/footprint.h"
#include "multigrid/choice.h"

// The cost of the setup and of following the links, over that of one term's solves.
static const double UPKEEP = 1.5;

// CG needs about so many iterations for each digit, divided by the twist, or fewer.
static const double PACE_AT_UNIT_TWIST = 1.2;

// More than the links move for the second force of a force-gradient step, and less than in a step.
static const double SLACK = 0.005;

// The context of one quark's solver.
typedef struct {
    Standby *standby;
    bool is_lightest;
    Takeover *takeover;
} Client;

struct Standby {
    StandbyPlan plan;
    MultigridPlan multigrid_plan;
    Takeovers takeovers;
    Client clients[MAX_QUARKS];
    RandomStream stream;
    uint64_t first_version; // of the links
    Multigrid *multigrid;   // once it is needed
    bool lacks_room;
};

Standby *standby_create(const StandbyPlan *plan) {
    const Gauge *gauge = dirac_gauge(&plan->lightest);
    MultigridPlan own;
    if (plan->use == MULTIGRID_NEVER || gauge->colours != MULTIGRID_COLOURS ||
        !multigrid_can_solve(&plan->lightest.quark) ||
        !multigrid_plan(&own, &plan->settings, &gauge->domain->lattice, &(Error){0}))
        return NULL;
    own.width = plan->width;
    own.slack = SLACK;
    Standby *standby = allocate(1, sizeof *standby);
    const double given = plan->settings.threshold;
    *standby =
        (Standby){*plan, own, {isnan(given) ? multigrid_threshold(gauge->domain, &own) : given}};
    standby_forget_takeovers(standby);
    return standby;
}

void standby_destroy(Standby *standby) {
    standby_end(standby);
    free(standby);
}

Takeovers standby_takeovers(const Standby *standby) {
    return standby ? standby->takeovers : (Takeovers){0};
}

void standby_forget_takeovers(Standby *standby) {
    for (int i = 0; standby && i < MAX_QUARKS; i++)
        standby->takeovers.of[i] = (Takeover){0};
}

void standby_set_takeovers(Standby *standby, const Takeovers *takeovers) {
    if (standby)
        standby->takeovers = *takeovers;
}

void standby_begin(Standby *standby, RandomStream stream) {
    if (!standby)
        return;
    standby_end(standby);
    standby->stream = stream;
    standby->first_version = dirac_gauge(&standby->plan.lightest)->version;
    standby->lacks_room = false;
}

void standby_end(Standby *standby) {
    if (!standby)
        return;
    multigrid_destroy(standby->multigrid);
    standby->multigrid = NULL;
}

// The iterations that a Krylov method gets, if the multigrid would need so many solves in its
// place.
static int krylov_limit(const Standby *standby, const SolverSettings *settings, int solves) {
    const MultigridUse use = standby->plan.use;
    if (standby->lacks_room || !solves)
        return settings->max_iterations;
    const bool is_choosing =
        use >= MULTIGRID_WHERE_IT_PAYS &&
        dirac_gauge(&standby->plan.lightest)->version == standby->first_version;
    const double cost = solves + (standby->multigrid || use == MULTIGRID_AS_ASKED ? 0 : UPKEEP);
    const double limit = standby->takeovers.threshold * cost * -log10(settings->tolerance);
    return (int)fmin(settings->max_iterations,
                     fmin(standby->plan.patience, is_choosing ? limit : INFINITY));
}

typedef struct {
    const Standby *standby;
    const SolverSettings *settings;
    int columns;
} Demand;

static void rehearse(Domain *domain, const void *context) {
    const Demand *demand = context;
    Gauge *gauge = gauge_create(domain, MULTIGRID_COLOURS);
    Hopping *hopping = hopping_create(gauge, (double[4]){0});
    Dirac dirac = dirac_create(hopping, &demand->standby->plan.lightest.quark);
    Multigrid *multigrid =
        multigrid_create(gauge, &demand->standby->multigrid_plan, demand->settings->precision);
    multigrid_set_up(multigrid, &dirac, (RandomStream){0}, &(Error){0});
    Field b = dirac_field(&dirac, ODD, demand->columns), x = field_like(&b);
    multigrid_solver(multigrid).solve(multigrid, &dirac, (LinearSystem){&x, &b, demand->settings},
                                      &(SolveReport){0}, &(Error){0});
    field_destroy(&x);
    field_destroy(&b);
    multigrid_destroy(multigrid);
    dirac_destroy(&dirac);
    hopping_destroy(hopping);
    gauge_destroy(gauge);
}

// Any other use has been counted in the job's memory.
static bool finds_room(Standby *standby, const Field *b, const SolverSettings *settings) {
    const Demand demand = {standby, settings, b->layout.columns};
    standby->lacks_room = standby->plan.use == MULTIGRID_AS_LAST_RESORT && !standby->multigrid &&
                          !footprint_fits_on_top(b->domain, (Work){rehearse, &demand});
    return !standby->lacks_room;
}

// Iterations that were spent on an abandoned try do not count against the user's limit.
static SolverSettings with_fresh_limit(const SolverSettings *settings, const SolveReport *report) {
    SolverSettings fresh = *settings;
    fresh.max_iterations += solver_most_iterations(report);
    return fresh;
}

static SolverSettings tightened(SolverSettings settings) {
    if (settings.standby_tolerance > 0)
        settings.tolerance = fmin(settings.tolerance, settings.standby_tolerance);
    return settings;
}

static bool by_multigrid(Standby *standby, const Dirac *dirac, LinearSystem system,
                         SolveReport *report, Error *error) {
    const SolverSettings settings = tightened(*system.settings);
    SolverSettings for_y = system.y_settings ? tightened(*system.y_settings) : settings;
    for_y.max_iterations = settings.max_iterations;
    system.settings = &settings;
    system.y_settings = &for_y;
    if (!standby->multigrid) {
        standby->multigrid =
            multigrid_create(dirac_gauge(dirac), &standby->multigrid_plan, settings.precision);
        if (!multigrid_set_up(standby->multigrid, &standby->plan.lightest, standby->stream, error))
            return false;
    }
    return multigrid_solver(standby->multigrid)
        .solve(standby->multigrid, dirac, system, report, error);
}

// A Krylov method's try.
typedef struct {
    SolverSettings settings;
    bool is_limited; // beyond what the user asked for
} Trial;

static Trial begin_trial(const Standby *standby, const SolverSettings *settings, int solves,
                         const SolveReport *report) {
    const int limit = solver_most_iterations(report) + krylov_limit(standby, settings, solves);
    Trial trial = {*settings, limit < settings->max_iterations};
    if (trial.is_limited)
        trial.settings.max_iterations = limit;
    return trial;
}

// A rehearsal must ask for the memory of both solvers.
static bool was_too_slow(const Standby *standby, const Trial *trial, bool ok,
                         const SolveReport *report, const Error *error) {
    if (device_is_rehearsing(dirac_gauge(&standby->plan.lightest)->domain->device))
        return standby->plan.use >= MULTIGRID_WHERE_IT_PAYS;
    return !ok && trial->is_limited && error->status == STATUS_NUMERICAL &&
           solver_most_iterations(report) >= trial->settings.max_iterations;
}

static bool solve_plain(void *context, const Dirac *dirac, LinearSystem system, SolveReport *report,
                        Error *error) {
    const Client *client = context;
    Standby *standby = client->standby;
    Takeover *takeover = client->takeover;
    const bool is_taken = takeover->has_shifts && fabs(dirac->shift) <= takeover->heaviest_shift;
    const bool is_asked_for =
        standby->plan.use == MULTIGRID_AS_ASKED && client->is_lightest &&
        standby_is_light(&dirac->quark, dirac->shift / dirac->kind->twist(dirac).unit);
    if ((is_asked_for || is_taken) && finds_room(standby, system.b, system.settings))
        return by_multigrid(standby, dirac, system, report, error);
    const Operator m = dirac_schur(dirac);
    const Trial trial = begin_trial(standby, system.settings, 1, report);
    LinearSystem limited = system;
    limited.settings = &trial.settings;
    const bool ok = solve_system(&m, limited, report, error);
    if (!was_too_slow(standby, &trial, ok, report, error))
        return ok;
    if (finds_room(standby, system.b, system.settings))
        *takeover = (Takeover){true, takeover->has_poles, fabs(dirac->shift)};
    const SolverSettings fresh = with_fresh_limit(system.settings, report);
    system.settings = &fresh;
    system.start = system.y_start = FROM_ZERO;
    return standby->lacks_room ? solve_system(&m, system, report, error)
                               : by_multigrid(standby, dirac, system, report, error);
}

// Those whose shift alone does not keep CG below the threshold.
static int count_light_poles(const Standby *standby, const Dirac *diracs, int count) {
    int light = 0;
    while (light < count &&
           fabs(diracs[light].shift) * standby->takeovers.threshold < PACE_AT_UNIT_TWIST)
        light++;
    return light;
}

// The first `light` by multigrid, and the rest together.
static bool solve_apart(Standby *standby, const Dirac *diracs, ShiftedSystem system, int light,
                        SolveReport *report, Error *error) {
    Field x = field_like(system.b);
    bool ok = true;
    for (int k = 0; ok && k < light; k++) {
        const SolverSettings own = shifted_settings(&system, k);
        ok = by_multigrid(standby, &diracs[k],
                          (LinearSystem){&x, system.b, &own, .y = &system.y[k]}, report, error);
    }
    field_destroy(&x);
    const ShiftedSystem rest = {system.m + light,
                                system.shifts + light,
                                system.count - light,
                                system.y + light,
                                system.b,
                                system.settings,
                                .weights = system.weights ? system.weights + light : NULL};
    return ok && (!rest.count || solve_shifted(rest, report, error));
}

static bool solve_poles(void *context, const Dirac *diracs, ShiftedSystem system,
                        SolveReport *report, Error *error) {
    const Client *client = context;
    Standby *standby = client->standby;
    const int light = count_light_poles(standby, diracs, system.count);
    if (client->takeover->has_poles && light && finds_room(standby, system.b, system.settings))
        return solve_apart(standby, diracs, system, light, report, error);
    // The other poles still cost about as much as one more solve.
    const Trial trial = begin_trial(standby, system.settings, light ? light + 1 : 0, report);
    ShiftedSystem limited = system;
    limited.settings = &trial.settings;
    const bool ok = solve_shifted(limited, report, error);
    if (!light || !was_too_slow(standby, &trial, ok, report, error))
        return ok;
    client->takeover->has_poles = finds_room(standby, system.b, system.settings);
    const SolverSettings fresh = with_fresh_limit(system.settings, report);
    system.settings = &fresh;
    return solve_apart(standby, diracs, system, client->takeover->has_poles ? light : 0, report,
                       error);
}

SchurSolver standby_solver(Standby *standby, int index, const QuarkSettings *quark) {
    if (!standby || !multigrid_can_solve(quark))
        return (SchurSolver){0};
    standby->clients[index] =
        (Client){standby, quarks_are_alike(quark, &standby->plan.lightest.quark),
                 &standby->takeovers.of[index]};
    return (SchurSolver){&standby->clients[index], solve_plain, solve_poles};
}
