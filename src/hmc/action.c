#include "hmc/action.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "hmc/cost.h"

enum { SETUP_WIDTH = 12 };

static void add_standby(Action *action, const ActionSettings *settings) {
    const int lightest = action_multigrid_quark(settings);
    if (lightest >= 0)
        action->standby =
            standby_create(&(StandbyPlan){settings->multigrid_use, settings->multigrid, SETUP_WIDTH,
                                          action->diracs[lightest], LAST_RESORT_ITERATIONS});
    for (int i = 0; i < settings->quark_count; i++)
        action->diracs[i].solver = standby_solver(action->standby, i, &settings->quarks[i]);
}

static void complete_term(Term *term, const TermSetup *setup) {
    const Dirac *dirac = setup->dirac;
    term->force_cost =
        dirac ? cost_of_quark_force(&dirac->quark) : cost_of_gauge_force(&setup->settings->gauge);
    if (dirac && dslash_is_smeared(&dirac->dslash)) {
        term->smeared = dirac->dslash.links;
        term->link_cost = cost_of_links(&dirac->quark);
    }
}

Action action_create(Gauge *gauge, const ActionSettings *settings) {
    const ActionPlan plan = action_plan(settings);
    Action action = {.gauge = gauge,
                     .hopping = hopping_create(gauge, settings->boundary),
                     .term_count = plan.count};
    for (int i = 0; i < settings->quark_count; i++)
        action.diracs[i] = dirac_create(action.hopping, &settings->quarks[i]);
    add_standby(&action, settings);
    TermSetup setup = {.gauge = gauge, .settings = settings};
    for (int i = 0; i < plan.count; i++) {
        const TermPlan *term = &plan.terms[i];
        setup.dirac = term->quark >= 0 ? &action.diracs[term->quark] : NULL;
        setup.factor = term->factor;
        action.terms[i] = term->make(&setup);
        memcpy(action.terms[i]->name, term->name, MAX_TERM_NAME);
        complete_term(action.terms[i], &setup);
        if (term->factor.type == FACTOR_SINGLE)
            setup.whole = action.terms[i];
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
    standby_destroy(action->standby);
    hopping_destroy(action->hopping);
}

void action_begin(const Action *action, RandomStream stream) {
    standby_begin(action->standby, stream);
}

void action_end(const Action *action) {
    standby_end(action->standby);
}

void action_forget(const Action *action) {
    for (int i = 0; i < action->term_count; i++)
        if (action->terms[i]->methods->forget)
            action->terms[i]->methods->forget(action->terms[i]);
}

double action_upkeep(const Action *action) {
    int solves = 0, improvements = 0;
    for (int i = 0; i < action->term_count; i++) {
        solves += action->terms[i]->usage.multigrid_solves;
        improvements += action->terms[i]->usage.improvements;
    }
    return solves ? cost_of_multigrid(improvements) : 0;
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
