#include "hmc/integrator.h"

#include <math.h>

#include "base/clock.h"
#include "field/sums.h"

// One step is kicks[0], drifts[0], kicks[1], ..., kicks[drift_count], in units of its length.
typedef struct {
    int drift_count;
    double kicks[3], drifts[2];
} Scheme;

// It minimises the norm of the leading error (Omelyan, Mryglod and Folk, CPC 151, 272).
#define OMF2_LAMBDA 0.1931833275037836

const char *const SCHEME_NAMES[] = {"leapfrog", "omf2", NULL};

static const Scheme SCHEMES[] = {
    [SCHEME_LEAPFROG] = {1, {0.5, 0.5}, {1}},
    [SCHEME_OMF2] = {2, {OMF2_LAMBDA, 1 - 2 * OMF2_LAMBDA, OMF2_LAMBDA}, {0.5, 0.5}},
};

typedef struct {
    const Integrator *integrator;
    const Action *action;
    Field *momenta, force;
    double owed[MAX_LEVELS]; // kicks wait for the next drift, so that adjacent ones share a force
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
    usage->force_mean += (mean - usage->force_mean) / ++usage->forces;
    usage->force_max = fmax(usage->force_max, sums_maximum(&maxima));
    sums_destroy(&sizes);
    sums_destroy(&maxima);
    return isfinite(mean) ||
           FAIL(error, STATUS_NUMERICAL, "the force is not finite; take smaller steps");
}

static bool settle_kicks(Motion *motion, Error *error) {
    for (int i = 0; i < motion->action->term_count; i++) {
        Term *term = motion->action->terms[i];
        const double step = motion->owed[motion->integrator->level_of_term[i]];
        if (step == 0)
            continue;
        const double started = clock_seconds();
        if (!term->methods->force(term, &motion->force, error) ||
            !kick(motion->momenta, &motion->force, step, &term->usage, error))
            return FAIL_WITHIN(error, "term %s", term->name);
        term->usage.seconds += clock_seconds() - started;
    }
    for (int level = 0; level < motion->integrator->level_count; level++)
        motion->owed[level] = 0;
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
    const Scheme *scheme = &SCHEMES[motion->integrator->levels[level].scheme];
    const double h = time / steps;
    for (int step = 0; step < steps; step++) {
        for (int i = 0; i <= scheme->drift_count; i++) {
            motion->owed[level] += h * scheme->kicks[i];
            if (i < scheme->drift_count &&
                !advance(motion, level + 1, h * scheme->drifts[i], error))
                return false;
        }
    }
    return true;
}

bool integrate(const Integrator *integrator, const Action *action, Field *momenta, Error *error) {
    Motion motion = {integrator, action, momenta, field_like(momenta)};
    const bool ok = advance(&motion, 0, integrator->length, error) && settle_kicks(&motion, error);
    field_destroy(&motion.force);
    return ok;
}
