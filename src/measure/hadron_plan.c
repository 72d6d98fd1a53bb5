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
        hadrons.next = first * plan->settings->quark_count;
        for (int quark = 0; first < sources->count && quark < plan->settings->quark_count; quark++)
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

Work hadrons_work(const HadronPlan *plan) {
    return (Work){rehearse, plan};
}

static double load_of(const Domain *domain, const HadronPlan *plan) {
    return footprint_load(domain->device, &domain->lattice, hadrons_work(plan));
}

static void choose_batch(const Domain *domain, HadronPlan *plan) {
    propagator_choose_batch(domain, hadrons_work(plan), most_spins(plan->settings) * plan->colours,
                            &plan->batch);
}

static HadronPlan by_krylov(const Domain *domain, const HadronSettings *settings, int colours) {
    HadronPlan plan = {settings, colours, channels_in_group(settings->channels, colours), 1};
    const double numbers = correlator_numbers(settings, &plan.channels, domain->lattice.size[3]);
    if (may_keep_to_pions(settings) &&
        (numbers > MAX_CORRELATOR_NUMBERS || load_of(domain, &plan) > 1))
        channels_keep_pions(&plan.channels);
    choose_batch(domain, &plan);
    return plan;
}

HadronPlan hadrons_plan(const Domain *domain, const HadronSettings *settings, int colours) {
    const HadronPlan krylov = by_krylov(domain, settings, colours);
    const SolverMethod method = settings->solver.method;
    const bool is_asked = method == METHOD_MULTIGRID;
    HadronPlan plan = {settings, colours, krylov.channels, 1};
    if (colours != MULTIGRID_COLOURS || most_spins(settings) == 1 ||
        !multigrid_plan(&plan.multigrid, &settings->multigrid, &domain->lattice, &(Error){0}))
        return krylov;
    if (!is_asked && !(method == METHOD_AUTO &&
                       multigrid_is_candidate(domain, &plan.multigrid, &settings->solver)))
        return krylov;
    for (int quark = 0; quark < settings->quark_count; quark++)
        plan.by_multigrid[quark] = !is_staggered(&settings->quarks[quark]);
    bool may_shrink = is_asked;
    while (may_shrink && load_of(domain, &plan) > MOST_LOAD)
        may_shrink = multigrid_plan_shrink(&plan.multigrid, &settings->multigrid);
    choose_batch(domain, &plan);
    return is_asked || plan.batch >= LEAST_MULTIGRID_BATCH ? plan : krylov;
}

bool hadrons_choose_solver(HadronPlan *plan, Gauge *gauge, Error *error) {
    const HadronSettings *settings = plan->settings;
    if (settings->solver.method != METHOD_AUTO || !plan->multigrid.coarse_levels)
        return true;
    Hopping *hopping = hopping_create(gauge, settings->boundary);
    double total = 0;
    bool ok = true;
    for (int quark = 0; ok && quark < settings->quark_count; quark++) {
        if (!plan->by_multigrid[quark])
            continue;
        hopping_set_boundary(hopping, boundary_of(settings, quark));
        Dirac dirac = dirac_create(hopping, &settings->quarks[quark]);
        double saving = 0;
        ok = multigrid_saving(&dirac, &settings->solver, &saving, error);
        plan->by_multigrid[quark] = saving > 0;
        total += saving > 0 ? saving * settings->sources.count : 0;
        dirac_destroy(&dirac);
    }
    hopping_destroy(hopping);
    if (total < MULTIGRID_SETUP_COST)
        *plan = by_krylov(gauge->domain, settings, plan->colours);
    return ok;
}
