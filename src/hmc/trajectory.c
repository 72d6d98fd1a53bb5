#include "hmc/trajectory.h"

#include <math.h>

#include "base/clock.h"

// The parts of H are subtracted one by one, which keeps more digits of dH.
typedef struct {
    double kinetic, terms[MAX_TERMS];
} Energy;

// With a stream, each term first draws its fields from it.
static bool measure_energy(const Action *action, const Field *momenta, const RandomStream *stream,
                           Energy *energy, Error *error) {
    for (int i = 0; i < action->term_count; i++) {
        Term *term = action->terms[i];
        const double started = clock_seconds();
        double *value = &energy->terms[i];
        bool ok = stream ? term->methods->refresh(
                               term, stream_for(*stream, RANDOM_PSEUDOFERMION, i), value, error)
                         : term->methods->action(term, value, error);
        ok = ok && (isfinite(*value) || FAIL(error, STATUS_NUMERICAL, "the action is not finite"));
        if (!ok)
            return FAIL_WITHIN(error, "term %s", term->name);
        term->usage.seconds += clock_seconds() - started;
    }
    energy->kinetic = field_total_norm2(momenta) / 2;
    return isfinite(energy->kinetic) ||
           FAIL(error, STATUS_NUMERICAL, "the kinetic term is not finite; take smaller steps");
}

static bool propose(const Action *action, const Integrator *integrator, RandomStream stream,
                    double *dH, Error *error) {
    Field momenta = algebra_field(action->gauge);
    field_gaussian(&momenta, stream_for(stream, RANDOM_MOMENTA, 0), 1);
    Energy before = {0}, after = {0};
    bool ok = measure_energy(action, &momenta, &stream, &before, error) &&
              integrate(integrator, action, &momenta, error);
    if (ok) {
        gauge_project(action->gauge);
        ok = measure_energy(action, &momenta, NULL, &after, error);
    }
    field_destroy(&momenta);
    *dH = after.kinetic - before.kinetic;
    for (int i = 0; i < action->term_count; i++)
        *dH += after.terms[i] - before.terms[i];
    return ok;
}

static bool metropolis(RandomStream stream, double dH) {
    const RandomBlock bits = random_block(stream_for(stream, RANDOM_ACCEPT, 0), 0, 0);
    return random_uniform(bits.w[0]) < exp(-dH);
}

bool trajectory_run(const Action *action, const Integrator *integrator, RandomStream stream,
                    bool thermalising, Trajectory *trajectory, Error *error) {
    const double started = clock_seconds();
    Gauge *gauge = action->gauge;
    for (int i = 0; i < action->term_count; i++)
        action->terms[i]->usage = (TermUsage){0};
    Field old_links = field_like(&gauge->links);
    field_copy(&old_links, &gauge->links);
    const bool ok = propose(action, integrator, stream, &trajectory->dH, error);
    trajectory->accepted = ok && (thermalising || metropolis(stream, trajectory->dH));
    if (!trajectory->accepted)
        gauge_set_copy(gauge, &old_links);
    field_destroy(&old_links);
    trajectory->loops = gauge_loops(gauge);
    trajectory->seconds = clock_seconds() - started;
    return ok;
}
