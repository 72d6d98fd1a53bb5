#include "measure/inverter.h"

#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "multigrid/choice.h"
#include "multigrid/standby.h"

// It is valid until the next one is made on the same hopping.
static Dirac create_operator(Hopping *hopping, const Quarks *quarks, int quark, bool is_partner) {
    QuarkSettings own = quarks->items[quark];
    own.mu = is_partner ? -own.mu : own.mu;
    hopping_set_boundary(hopping, boundary_of(quarks, quark));
    return dirac_create(hopping, &own);
}

bool inverter_weigh_multigrid(InverterPlan *plan, Gauge *gauge, int propagators, bool *pays,
                              Error *error) {
    Hopping *hopping = hopping_create(gauge, plan->quarks->boundary);
    double total = 0;
    bool ok = true;
    for (int quark = 0; ok && quark < plan->quarks->count; quark++) {
        if (!plan->by_multigrid[quark])
            continue;
        Dirac dirac = create_operator(hopping, plan->quarks, quark, false);
        double saving = 0;
        ok = multigrid_saving(&dirac, &plan->quarks->solver, &saving, error);
        plan->by_multigrid[quark] = saving > 0;
        total += saving > 0 ? saving * propagators : 0;
        dirac_destroy(&dirac);
    }
    hopping_destroy(hopping);
    *pays = total >= MULTIGRID_SETUP_COST;
    return ok;
}

Inverter inverter_create(Gauge *gauge, const InverterPlan *plan) {
    return (Inverter){.plan = *plan, .hopping = hopping_create(gauge, plan->quarks->boundary)};
}

void inverter_destroy(Inverter *inverter) {
    multigrid_destroy(inverter->multigrid);
    sign_destroy(&inverter->sign);
    hopping_destroy(inverter->hopping);
}

static bool has_sign_of(const Inverter *inverter, int quark) {
    const Quarks *quarks = inverter->plan.quarks;
    bool has = inverter->sign.poles &&
               quarks_share_sign(&quarks->items[inverter->sign_quark], &quarks->items[quark]);
    for (int mu = 0; mu < 4; mu++)
        has &= boundary_of(quarks, inverter->sign_quark)[mu] == boundary_of(quarks, quark)[mu];
    return has;
}

// Quarks that differ only in their mass share it.
static bool set_up_sign(Inverter *inverter, int quark, Log *log, Error *error) {
    const double started = clock_seconds();
    const Quarks *quarks = inverter->plan.quarks;
    const QuarkSettings *own = &quarks->items[quark];
    sign_destroy(&inverter->sign);
    inverter->sign_quark = quark;
    hopping_set_boundary(inverter->hopping, boundary_of(quarks, quark));
    if (!sign_create(&inverter->sign, inverter->hopping, own, quarks->solver.precision, error))
        return FAIL_WITHIN(error, "quark %s", own->name);
    sign_log(&inverter->sign, own->name, clock_seconds() - started, log);
    return true;
}

// One setup, on the lightest quark, serves all.
static bool set_up_multigrid(Inverter *inverter, Log *log, Error *error) {
    const double started = clock_seconds();
    const Quarks *quarks = inverter->plan.quarks;
    const Gauge *gauge = hopping_gauge(inverter->hopping);
    const int lightest = lightest_quark(quarks->items, quarks->count, inverter->plan.by_multigrid);
    MultigridPlan plan = inverter->plan.multigrid;
    plan.width = inverter->plan.batch;
    inverter->multigrid = multigrid_create(gauge, &plan, quarks->solver.precision);
    Dirac dirac = create_operator(inverter->hopping, quarks, lightest, false);
    const bool ok = multigrid_set_up(inverter->multigrid, &dirac, (RandomStream){0}, error);
    dirac_destroy(&dirac);
    device_finish(gauge->domain->device);
    char *text = multigrid_plan_text(&plan);
    if (ok)
        log_line(log, "  multigrid for quark %s: %s, set up in %.3f s",
                 quarks->items[lightest].name, text, clock_seconds() - started);
    free(text);
    return ok;
}

bool inverter_prepare(Inverter *inverter, int quark, Log *log, Error *error) {
    if (quark_has_sign_function(&inverter->plan.quarks->items[quark]))
        return has_sign_of(inverter, quark) || set_up_sign(inverter, quark, log, error);
    return !inverter->plan.by_multigrid[quark] || inverter->multigrid ||
           set_up_multigrid(inverter, log, error);
}

// It serves one propagator, so that a job that is resumed makes the same choices.
static Standby *create_last_resort(const InverterPlan *plan, const Dirac *dirac) {
    const bool is_wanted = plan->last_resort && plan->quarks->solver.method == METHOD_AUTO;
    return is_wanted ? standby_create(&(StandbyPlan){MULTIGRID_AS_LAST_RESORT, *plan->last_resort,
                                                     plan->batch, *dirac, LAST_RESORT_ITERATIONS})
                     : NULL;
}

bool inverter_solve(Inverter *inverter, int quark, bool is_partner, const PropagatorTask *task,
                    PropagatorResult *result, Error *error) {
    const InverterPlan *plan = &inverter->plan;
    Dirac dirac = create_operator(inverter->hopping, plan->quarks, quark, is_partner);
    Standby *standby = plan->by_multigrid[quark] ? NULL : create_last_resort(plan, &dirac);
    dirac.solver = plan->by_multigrid[quark] ? multigrid_solver(inverter->multigrid)
                                             : standby_solver(standby, 0, &dirac.quark);
    if (quark_has_sign_function(&dirac.quark)) {
        dirac.sign = &inverter->sign;
        result->sign_error = inverter->sign.error;
    }
    standby_begin(standby, (RandomStream){0});
    const bool ok =
        propagator_compute(&dirac, &plan->quarks->solver, plan->batch, task, result, error);
    standby_destroy(standby);
    dirac_destroy(&dirac);
    return ok;
}

void inverter_log(Log *log, const char *label, const PropagatorResult *result, double seconds) {
    const SolveReport *report = &result->events;
    double iterations = 0, residual = 0;
    for (int column = 0; column < result->column_count; column++) {
        iterations += (double)result->columns[column].iterations / result->column_count;
        residual = fmax(residual, result->columns[column].residual);
    }
    log_line(log, "  %s: %.0f iterations a column, residual %.2e, %.3f s", label, iterations,
             residual, seconds);
    solver_log_trouble(log, label, report->restarts, report->fallbacks);
    if (report->improvements)
        log_notice(log, "%s: the multigrid converged slowly, and improved its setup %d times",
                   label, report->improvements);
    multigrid_log_retreats(log, label, report->retreats);
}
