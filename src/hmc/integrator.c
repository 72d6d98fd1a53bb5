#include "hmc/integrator.h"

#include <math.h>

#include "base/clock.h"
#include "base/progress.h"
#include "field/sums.h"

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

// P += step F, and the size of F into the usage.
static bool kick(Field *momenta, const Field *force, double step, TermUsage *usage, Error *error) {
    Domain *domain = force->domain;
    Sums sizes = sums_create(domain, force->sites, 4),
         maxima = sums_create(domain, force->sites, 4);
    const Kernel kernel = layout_kernel(force->layout, "hmc/kick.cl", "kick");
    LAUNCH(domain->device, kernel, summing_range(force->sites, 4), ARG_BUFFER(sizes.partials),
           ARG_BUFFER(maxima.partials), ARG_FIELD(momenta), ARG_FIELD(force), ARG_DOUBLE(step),
           ARG_INT(force->sites));
    double sums[4];
    sums_global(&sizes, 1, sums);
    const double mean =
        (sums[0] + sums[1] + sums[2] + sums[3]) / 4 / (double)domain->lattice.volume;
    usage->force_mean += (mean - usage->force_mean) / ++usage->sized_forces;
    usage->force_max = fmax(usage->force_max, sums_maximum(&maxima));
    sums_destroy(&sizes);
    sums_destroy(&maxima);
    return isfinite(mean) ||
           FAIL(error, STATUS_NUMERICAL, "the force is not finite; take smaller steps");
}

static LinkDerivative *defer(Motion *motion, Term *term) {
    Deferred *own = motion->deferred;
    while (own->links && own->links != term->smeared)
        own++;
    own->links = term->smeared;
    own->last = term;
    return &own->derivative;
}

// A term's first force is never deferred, so that its size is known.
static bool kick_term(Motion *motion, Field *momenta, Term *term, double step, Error *error) {
    const TermMethods *methods = term->methods;
    const bool is_rough = momenta != motion->momenta && methods->rough_force,
               is_deferred = term->smeared && term->usage.forces > 0;
    const ForceTarget target = {&motion->force, is_deferred ? defer(motion, term) : NULL, step};
    term->usage.forces++;
    return (is_rough ? methods->rough_force : methods->force)(term, target, error) &&
           kick(momenta, &motion->force, step, is_deferred ? &(TermUsage){0} : &term->usage, error);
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
        term->usage.seconds += clock_seconds() - started;
        if (!ok)
            return FAIL_WITHIN(error, "the links of term %s", term->name);
    }
    return true;
}

// Kicks some momenta with each term of a level. Only the trajectory's own need exact forces.
static bool kick_level(Motion *motion, Field *momenta, int level, double step, Error *error) {
    for (int i = 0; i < motion->action->term_count; i++) {
        if (motion->integrator->level_of_term[i] != level)
            continue;
        Term *term = motion->action->terms[i];
        const double started = clock_seconds();
        if (!pause_allows_more(momenta->domain->pause, error) ||
            !kick_term(motion, momenta, term, step, error))
            return FAIL_WITHIN(error, "term %s", term->name);
        term->usage.seconds += clock_seconds() - started;
        progress_heartbeat(device_log(momenta->domain->device),
                           "integrating, after %d forces of term %s", term->usage.forces,
                           term->name);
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
    for (int i = 0; i < action->term_count; i++)
        if (action->terms[i]->methods->forget)
            action->terms[i]->methods->forget(action->terms[i]);
    return ok;
}

bool integrator_has_gradient(const Integrator *integrator) {
    for (int level = 0; level < integrator->level_count; level++)
        if (integrator->levels[level].scheme == SCHEME_FORCE_GRADIENT)
            return true;
    return false;
}
