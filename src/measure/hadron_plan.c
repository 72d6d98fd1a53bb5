// How the work of src/measure/hadrons.h is done: how much at once, and by which solver.
#include "gauge/action.h"
#include "measure/hadrons.h"
#include "multigrid/choice.h"

// With fewer columns at once, "auto" keeps to Krylov methods.
enum { LEAST_MULTIGRID_BATCH = 4 };

void hadrons_rehearse(Gauge *gauge, const HadronPlan *plan) {
    const SourceList *sources = &plan->settings->sources;
    Hadrons hadrons = hadrons_create(gauge, plan, (RandomStream){0});
    for (SourceType type = 0; type < SOURCE_TYPES; type++) {
        const int first = source_of_type(sources, type, 0);
        hadrons.next = first * plan->settings->quarks.count;
        for (int quark = 0; first < sources->count && quark < plan->settings->quarks.count; quark++)
            hadrons_advance(&hadrons, NULL, NULL, &(Log){0}, &(Error){0});
    }
    hadrons_destroy(&hadrons);
}

static void rehearse(Domain *domain, const void *plan) {
    Gauge *gauge = gauge_create(domain, ((const HadronPlan *)plan)->colours);
    gauge_loops(gauge);
    hadrons_rehearse(gauge, plan);
    gauge_destroy(gauge);
}

static double load_of(const Domain *domain, const HadronPlan *plan) {
    return footprint_load(domain->device, &domain->lattice, (Work){rehearse, plan});
}

static void choose_batch(const Domain *domain, HadronPlan *plan) {
    propagator_choose_batch(domain, (Work){rehearse, plan},
                            most_spins(&plan->settings->quarks) * plan->colours,
                            &plan->solves.batch);
}

static HadronPlan by_krylov(const Domain *domain, const HadronSettings *settings, int colours) {
    HadronPlan plan = {
        .settings = settings,
        .colours = colours,
        .channels = channels_in_group(settings->channels, colours),
        .solves = {.quarks = &settings->quarks, .batch = 1, .last_resort = &settings->multigrid}};
    const double numbers = correlator_numbers(settings, &plan.channels, domain->lattice.size[3]);
    if (may_keep_to_pions(settings) &&
        (numbers > MAX_CORRELATOR_NUMBERS || load_of(domain, &plan) > 1))
        channels_keep_pions(&plan.channels);
    choose_batch(domain, &plan);
    return plan;
}

HadronPlan hadrons_plan(const Domain *domain, const HadronSettings *settings, int colours) {
    const HadronPlan krylov = by_krylov(domain, settings, colours);
    const SolverMethod method = settings->quarks.solver.method;
    const bool is_asked = method == METHOD_MULTIGRID;
    HadronPlan plan = krylov;
    plan.solves.batch = 1;
    bool serves_any = false;
    for (int quark = 0; quark < settings->quarks.count; quark++) {
        plan.solves.by_multigrid[quark] = multigrid_can_solve(&settings->quarks.items[quark]);
        serves_any |= plan.solves.by_multigrid[quark];
    }
    if (colours != MULTIGRID_COLOURS || !serves_any ||
        !multigrid_plan(&plan.solves.multigrid, &settings->multigrid, &domain->lattice,
                        &(Error){0}))
        return krylov;
    if (!is_asked && !(method == METHOD_AUTO &&
                       multigrid_is_candidate(domain->device, &domain->lattice,
                                              &plan.solves.multigrid, &settings->quarks.solver)))
        return krylov;
    bool may_shrink = is_asked;
    while (may_shrink && load_of(domain, &plan) > MOST_LOAD)
        may_shrink = multigrid_plan_shrink(&plan.solves.multigrid, &settings->multigrid);
    choose_batch(domain, &plan);
    return is_asked || plan.solves.batch >= LEAST_MULTIGRID_BATCH ? plan : krylov;
}

bool hadrons_choose_solver(HadronPlan *plan, Gauge *gauge, Error *error) {
    const HadronSettings *settings = plan->settings;
    if (settings->quarks.solver.method != METHOD_AUTO || !plan->solves.multigrid.coarse_levels)
        return true;
    bool pays = false;
    const bool ok = inverter_weigh_multigrid(
        &plan->solves, gauge,
        settings->sources.count * (1 + settings->three_point.sequential_count), &pays, error);
    if (!pays)
        *plan = by_krylov(gauge->domain, settings, plan->colours);
    return ok;
}

bool hadrons_keep_to_pions(const HadronPlan *plan) {
    return plan->channels.meson_count < plan->settings->channels.meson_count;
}
