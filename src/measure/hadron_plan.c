// How much of the work in src/measure/hadrons.h a device can take at once.
#include "gauge/action.h"
#include "measure/hadrons.h"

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
    Gauge *gauge = gauge_create(domain, LINK_COLOURS);
    gauge_loops(gauge);
    hadrons_rehearse(gauge, plan);
    gauge_destroy(gauge);
}

Work hadrons_work(const HadronPlan *plan) {
    return (Work){rehearse, plan};
}

static bool fits_at_all(const Domain *domain, const HadronPlan *plan) {
    const double numbers =
        correlator_numbers(plan->settings, &plan->channels, domain->lattice.size[3]);
    return numbers <= MAX_CORRELATOR_NUMBERS &&
           footprint_load(domain->device, &domain->lattice, hadrons_work(plan)) <= 1;
}

HadronPlan hadrons_plan(const Domain *domain, const HadronSettings *settings) {
    HadronPlan plan = {settings, settings->channels, 1};
    if (may_keep_to_pions(settings) && !fits_at_all(domain, &plan)) {
        plan.channels.meson_count = 1;
        plan.channels.baryons[NUCLEON] = plan.channels.baryons[DELTA] = false;
    }
    propagator_choose_batch(domain, hadrons_work(&plan), &plan.batch);
    return plan;
}
