#include "hmc/integrator.h"

#include "base/clock.h"
#include "field/linear.h"
#include "hmc/kick.h"

// The kicks of all terms with the same smeared links, which wait to be pulled back together.
typedef struct {
    HopLinks *links;
    LinkDerivative derivative;
    Term *last; // it is charged with the time
} Deferred;

typedef struct {
    const Integrator *integrator;
    const Action *action;
    Field *momenta, force;
    double owed[MAX_LEVELS]; // kicks wait for the next drift, so that adjacent ones share a force
    Deferred deferred[MAX_QUARKS];
} Motion;

static LinkDerivative *defer(Motion *motion, Term *term) {
    Deferred *own = motion->deferred;
    while (own->links && own->links != term->smeared)
        own++;
    own->links = term->smeared;
    own->last = term;
    return &own->derivative;
}

// A term's first force is never deferred, so that its size is known. Only the trajectory's own
// momenta need exact forces.
static bool kick_term(Motion *motion, Field *momenta, Term *term, double step, Error *error) {
    const bool is_deferred = term->smeared && term->usage.forces > 0;
    const ForceTarget target = {&motion->force, is_deferred ? defer(motion, term) : NULL, step};
    return kick_force(term, target, momenta != motion->momenta, error) &&
           (kick(momenta, &motion->force, step, is_deferred ? &(TermUsage){0} : &term->usage,
                 error) ||
            FAIL_WITHIN(error, "term %s", term->name));
}

// It must follow the kicks of terms, before the links move or the momenta are read.
static bool kick_deferred(Motion *motion, Field *momenta, Error *error) {
    for (Deferred *own = motion->deferred; own < motion->deferred + MAX_QUARKS && own->links;
         own++) {
        const double started = clock_seconds();
        Term *term = own->last;
        hop_links_pull_back(own->links, &own->derivative);
        const bool ok = kick(momenta, &own->derivative.force, 1, &(TermUsage){0}, error);
        derivative_destroy(&own->derivative);
        *own = (Deferred){0};
        term->usage.cost += term->link_cost;
        term->usage.seconds += clock_seconds() - started;
        if (!ok)
            return FAIL_WITHIN(error, "the links of term %s", term->name);
    }
    return true;
}

// Kicks some momenta with each term of a level.
static bool kick_level(Motion *motion, Field *momenta, int level, double step, Error *error) {
    for (int i = 0; i < motion->action->term_count; i++) {
        if (motion->integrator->level_of_term[i] != level)
            continue;
        Term *term = motion->action->terms[i];
        const double started = clock_seconds();
        if (!kick_term(motion, momenta, term, step, error))
            return false;
        term->usage.seconds += clock_seconds() - started;
    }
    return true;
}

static bool settle_kicks(Motion *motion, Error *error) {
    for (int level = 0; level < motion->integrator->level_count; level++) {
        const double step = motion->owed[level];
        motion->owed[level] = 0;
        if (step != 0 && !kick_level(motion, motion->momenta, level, step, error))
            return false;
    }
    return kick_deferred(motion, motion->momenta, error);
}

// A kick with the force at the links exp(reach F) U.
static bool kick_from_ahead(Motion *motion, int level, double step, double reach, Error *error) {
    Gauge *gauge = motion->action->gauge;
    Field links = field_like(&gauge->links), push = field_like(motion->momenta);
    field_copy(&links, &gauge->links);
    field_zero(&push);
    bool ok = kick_level(motion, &push, level, 1, error) && kick_deferred(motion, &push, error);
    gauge_drift(gauge, &push, reach);
    ok = ok && kick_level(motion, motion->momenta, level, step, error) &&
         kick_deferred(motion, motion->momenta, error);
    gauge_set_copy(gauge, &links);
    field_destroy(&push);
    field_destroy(&links);
    return ok;
}

static bool advance(Motion *motion, int level, double time, Error *error);

static bool take_step(Motion *motion, int level, double h, Error *error) {
    const Scheme *scheme = &SCHEMES[motion->integrator->levels[level].scheme];
    for (int i = 0; i <= scheme->drift_count; i++) {
        if (scheme->gradients[i] == 0)
            motion->owed[level] += h * scheme->kicks[i];
        else if (!kick_from_ahead(motion, level, h * scheme->kicks[i], h * h * scheme->gradients[i],
                                  error))
            return false;
        if (i < scheme->drift_count && !advance(motion, level + 1, h * scheme->drifts[i], error))
            return false;
    }
    return true;
}

// Below the last level, time passes by moving the links.
static bool advance(Motion *motion, int level, double time, Error *error) {
    if (level == motion->integrator->level_count) {
        if (!settle_kicks(motion, error))
            return false;
        gauge_drift(motion->action->gauge, motion->momenta, time);
        return true;
    }
    const int steps = motion->integrator->levels[level].steps;
    for (int step = 0; step < steps; step++)
        if (!take_step(motion, level, time / steps, error))
            return false;
    return true;
}

bool integrate(const Integrator *integrator, const Action *action, Field *momenta, Error *error) {
    Motion motion = {integrator, action, momenta, field_like(momenta)};
    const bool ok = advance(&motion, 0, integrator->length, error) && settle_kicks(&motion, error);
    field_destroy(&motion.force);
    for (int i = 0; i < MAX_QUARKS; i++)
        derivative_destroy(&motion.deferred[i].derivative);
    action_forget(action);
    return ok;
}

bool integrator_has_gradient(const Integrator *integrator) {
    for (int level = 0; level < integrator->level_count; level++)
        if (integrator->levels[level].scheme == SCHEME_FORCE_GRADIENT)
            return true;
    return false;
}

double integrator_steps(const Integrator *integrator, int level) {
    double steps = integrator->levels[level].steps;
    for (const Level *outer = integrator->levels; outer < integrator->levels + level; outer++)
        steps *= outer->steps * SCHEMES[outer->scheme].drift_count;
    return steps;
}
