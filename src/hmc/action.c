#include "hmc/action.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"

static void add_multigrid(Action *action, int term, int quark, const ActionSettings *settings) {
    MultigridPlan plan;
    const bool is_planned =
        multigrid_plan(&plan, &settings->multigrid, &action->gauge->domain->lattice, &(Error){0});
    action->multigrid =
        is_planned ? multigrid_create(action->gauge, &plan, settings->solver.action.precision)
                   : NULL;
    action->multigrid_term = term;
    action->multigrid_quark = quark;
}

static Term *create_term(const Action *action, const TermPlan *plan,
                         const ActionSettings *settings) {
    TermSetup setup = {.gauge = action->gauge, .settings = settings, .factor = plan->factor};
    if (plan->quark >= 0)
        setup.dirac = &action->diracs[plan->quark];
    if (plan->by_multigrid && action->multigrid)
        setup.solver = multigrid_solver(action->multigrid);
    Term *term = plan->make(&setup);
    memcpy(term->name, plan->name, MAX_TERM_NAME);
    return term;
}

Action action_create(Gauge *gauge, const ActionSettings *settings) {
    const ActionPlan plan = action_plan(settings);
    Action action = {.gauge = gauge,
                     .hopping = hopping_create(gauge, settings->boundary),
                     .term_count = plan.count};
    for (int i = 0; i < settings->quark_count; i++)
        action.diracs[i] = dirac_create(action.hopping, &settings->quarks[i]);
    for (int i = 0; i < plan.count; i++) {
        const TermPlan *term = &plan.terms[i];
        if (term->by_multigrid && !action.multigrid)
            add_multigrid(&action, i, term->quark, settings);
        action.terms[i] = create_term(&action, term, settings);
    }
    return action;
}

void action_destroy(Action *action) {
    for (int i = 0; i < action->term_count; i++) {
        Term *term = action->terms[i];
        if (term->methods->destroy)
            term->methods->destroy(term);
        else
            free(term);
    }
    for (int i = 0; i < MAX_QUARKS; i++)
        dirac_destroy(&action->diracs[i]);
    multigrid_destroy(action->multigrid);
    hopping_destroy(action->hopping);
}

bool action_begin(const Action *action, RandomStream stream, Error *error) {
    if (!action->multigrid)
        return true;
    const double started = clock_seconds();
    const bool ok = multigrid_set_up(action->multigrid, &action->diracs[action->multigrid_quark],
                                     stream, error);
    device_finish(action->gauge->domain->device);
    TermUsage *usage = &action->terms[action->multigrid_term]->usage;
    usage->seconds += clock_seconds() - started;
    usage->solver_seconds += clock_seconds() - started;
    return ok;
}

bool action_of_term(const Action *action, int index, const RandomStream *stream, double *value,
                    Error *error) {
    Term *term = action->terms[index];
    const double started = clock_seconds();
    bool ok = stream && term->methods->refresh
                  ? term->methods->refresh(term, stream_for(*stream, RANDOM_PSEUDOFERMION, index),
                                           value, error)
                  : term->methods->action(term, value, error);
    ok = ok && (isfinite(*value) || FAIL(error, STATUS_NUMERICAL, "the action is not finite"));
    term->usage.seconds += clock_seconds() - started;
    return ok || FAIL_WITHIN(error, "term %s", term->name);
}

bool action_cover_spectra(const Action *action, bool *widened, Error *error) {
    *widened = false;
    for (int i = 0; i < action->term_count; i++) {
        Term *term = action->terms[i];
        if (!term->methods->cover)
            continue;
        const double started = clock_seconds();
        const bool had_range = term->approximation->range.lowest > 0;
        bool changed = false;
        if (!term->methods->cover(term, &changed, error))
            return FAIL_WITHIN(error, "term %s", term->name);
        term->usage.seconds += clock_seconds() - started;
        term->usage.widened |= changed && had_range;
        *widened |= changed;
    }
    return true;
}
