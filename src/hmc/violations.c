#include "hmc/violations.h"

#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/memory.h"
#include "field/linear.h"
#include "hmc/kick.h"

enum { MOST_SAMPLES = 33 };

// The solvers' error is found against a tolerance that is so much tighter. It is taken to last for
// this time, which fits the change of dH with the tolerance for clover quarks, in both schemes.
static const double TIGHTER = 0.03, MEMORY_OF_ERROR = 0.05;

typedef struct {
    Term *term;
    int level;
    Field force;
    double tolerance; // the usual one, while it is tightened
    double action, work, energies[MOST_SAMPLES];
    double cost, tight_cost; // of its forces after the first, and of the tight ones among them
} Account;

typedef struct {
    int64_t steps, stride; // the second between samples
    int samples, spacing;  // the second is how many there are for one of the outermost level
    int64_t place;         // the count of drifts at which its forces were evaluated
    bool has_checked_solvers;
} LevelState;

typedef struct {
    const Integrator *integrator;
    Gauge *gauge;
    Field *momenta;
    Violations *violations;
    Account *accounts, *end;
    LevelState levels[MAX_LEVELS];
    int64_t drifts;
} Motion;

// NOLINTBEGIN(bugprone-macro-parentheses): it declares its variable
#define FOR_LEVEL(account, motion, wanted)                                          \
    for (Account *account = (motion)->accounts; account < (motion)->end; account++) \
        if (account->level == (wanted))
// NOLINTEND(bugprone-macro-parentheses)

typedef enum { FORCE_PLAIN, FORCE_ROUGH, FORCE_WITH_ACTION } ForceKind;

// A term's first force may include a solver's abandoned try, so its cost is not typical.
static bool evaluate(Motion *motion, int level, ForceKind kind, Error *error) {
    FOR_LEVEL (own, motion, level) {
        TermUsage *usage = &own->term->usage;
        const double started = clock_seconds(), cost = usage->cost;
        const ForceTarget target = {&own->force,
                                    .action = kind == FORCE_WITH_ACTION ? &own->action : NULL};
        if (!kick_force(own->term, target, kind == FORCE_ROUGH, error))
            return false;
        own->cost += motion->drifts ? usage->cost - cost : 0;
        usage->seconds += clock_seconds() - started;
    }
    return true;
}

static Field sum_forces(const Motion *motion, int level) {
    Field sum = field_like(motion->momenta);
    field_zero(&sum);
    FOR_LEVEL (own, motion, level)
        field_axpy(&sum, 1, &own->force);
    return sum;
}

// The forces at the links exp(reach F) U.
static bool evaluate_ahead(Motion *motion, int level, double reach, Error *error) {
    if (reach == 0)
        return evaluate(motion, level, FORCE_PLAIN, error);
    if (!evaluate(motion, level, FORCE_ROUGH, error))
        return false;
    Field links = field_like(&motion->gauge->links), push = sum_forces(motion, level);
    field_copy(&links, &motion->gauge->links);
    gauge_drift(motion->gauge, &push, reach);
    field_destroy(&push);
    const bool ok = evaluate(motion, level, FORCE_PLAIN, error);
    gauge_set_copy(motion->gauge, &links);
    field_destroy(&links);
    return ok;
}

// The same with tighter solves, whose cost is kept apart.
static bool evaluate_tightly(Motion *motion, int level, double reach, Error *error) {
    FOR_LEVEL (own, motion, level) {
        HmcSolver *solver = own->term->solver;
        own->tight_cost -= own->cost;
        own->tolerance = solver ? solver->force_tolerance : 0;
        if (solver)
            solver->force_tolerance =
                fmin(own->tolerance, fmax(TIGHTER * own->tolerance, solver->action.tolerance));
    }
    const bool ok = evaluate_ahead(motion, level, reach, error);
    FOR_LEVEL (own, motion, level) {
        own->tight_cost += own->cost;
        if (own->term->solver)
            own->term->solver->force_tolerance = own->tolerance;
    }
    return ok;
}

// An error dF of the force changes H at the rate P dF, whose variance is |dF|^2.
static bool evaluate_and_check(Motion *motion, int level, double reach, Error *error) {
    motion->levels[level].has_checked_solvers = true;
    if (!evaluate_tightly(motion, level, reach, error))
        return false;
    Field difference = sum_forces(motion, level);
    const bool ok = evaluate_ahead(motion, level, reach, error);
    FOR_LEVEL (own, motion, level)
        field_axpy(&difference, -1, &own->force);
    motion->violations->solver_variance +=
        field_total_norm2(&difference) * motion->integrator->length * MEMORY_OF_ERROR;
    field_destroy(&difference);
    return ok;
}

// The kinetic energy rises by step F (P before + P after) / 2.
static bool kick_level(Motion *motion, int level, double step, Error *error) {
    FOR_LEVEL (own, motion, level)
        own->work += step / 2 * field_real_dot(&own->force, motion->momenta);
    FOR_LEVEL (own, motion, level)
        if (!kick(motion->momenta, &own->force, step, &own->term->usage, error))
            return FAIL_WITHIN(error, "term %s", own->term->name);
    FOR_LEVEL (own, motion, level)
        own->work += step / 2 * field_real_dot(&own->force, motion->momenta);
    return true;
}

static bool is_sampled(const LevelState *state) {
    return state->steps == state->samples * state->stride;
}

static bool sample(Motion *motion, int level, Error *error) {
    LevelState *state = &motion->levels[level];
    if (!is_sampled(state))
        return true;
    double change = 0;
    FOR_LEVEL (own, motion, level) {
        own->energies[state->samples] = own->action + own->work;
        change += own->energies[state->samples] - own->energies[0];
    }
    state->samples++;
    return fabs(change) <= motion->violations->limit ||
           FAIL(error, STATUS_NUMERICAL, "the integration is unstable: H has changed by %.3g",
                change);
}

// Adjacent steps share this force.
static bool evaluate_between_steps(Motion *motion, int level, Error *error) {
    LevelState *state = &motion->levels[level];
    const bool is_known = state->samples && state->place == motion->drifts;
    state->place = motion->drifts;
    return is_known ||
           evaluate(motion, level, is_sampled(state) ? FORCE_WITH_ACTION : FORCE_PLAIN, error);
}

static bool advance(Motion *motion, int level, double time, Error *error);

static bool take_step(Motion *motion, int level, double h, Error *error) {
    const Scheme *scheme = &SCHEMES[motion->integrator->levels[level].scheme];
    LevelState *state = &motion->levels[level];
    bool ok = evaluate_between_steps(motion, level, error) && sample(motion, level, error);
    for (int i = 0; ok && i < scheme->drift_count; i++) {
        const double reach = h * h * scheme->gradients[i];
        if (i > 0)
            ok = (state->has_checked_solvers ? evaluate_ahead : evaluate_and_check)(motion, level,
                                                                                    reach, error);
        ok = ok && kick_level(motion, level, h * scheme->kicks[i], error) &&
             advance(motion, level + 1, h * scheme->drifts[i], error);
    }
    if (ok && !state->has_checked_solvers) // leapfrog has no force within its step
        ok = evaluate_and_check(motion, level, 0, error);
    state->steps++;
    return ok && evaluate_between_steps(motion, level, error) &&
           kick_level(motion, level, h * scheme->kicks[scheme->drift_count], error) &&
           sample(motion, level, error);
}

static bool advance(Motion *motion, int level, double time, Error *error) {
    if (level == motion->integrator->level_count) {
        gauge_drift(motion->gauge, motion->momenta, time);
        motion->drifts++;
        return true;
    }
    const int steps = motion->integrator->levels[level].steps;
    for (int step = 0; step < steps; step++)
        if (!take_step(motion, level, time / steps, error))
            return false;
    return true;
}

// Of the change from the first energy to the last, from all pairs that are at least half as far
// apart. The weight lies between that of a bounded error and that of a random walk.
static double variance_of_change(const double *energies, int count) {
    double sum = 0, pairs = 0;
    for (int lag = count / 2; lag && lag < count; lag++)
        for (int i = 0; i + lag < count; i++, pairs++)
            sum += pow(energies[i + lag] - energies[i], 2) * sqrt((count - 1.0) / lag);
    return pairs ? sum / pairs : 0;
}

// The terms of a level are correlated, so they share the variance of their sum.
static void conclude_level(const Motion *motion, int level) {
    const LevelState *state = &motion->levels[level];
    double total[MOST_SAMPLES] = {0}, apart = 0;
    FOR_LEVEL (own, motion, level) {
        for (int k = 0; k < state->samples; k++)
            total[k] += own->energies[k] - own->energies[0];
        apart += variance_of_change(own->energies, state->samples);
    }
    const double share = apart > 0 ? variance_of_change(total, state->samples) / apart : 0;
    FOR_LEVEL (own, motion, level)
        motion->violations->terms[own - motion->accounts] =
            (Violation){sqrt(share * variance_of_change(own->energies, state->samples)),
                        (own->cost - own->tight_cost) / fmax(1, (double)state->steps), own->cost};
}

// A nearly singular link or a small eigenvalue disturbs all levels at once.
static double total_deviation(const Motion *motion) {
    const int count = motion->levels[0].samples;
    double total[MOST_SAMPLES] = {0};
    for (const Account *own = motion->accounts; own < motion->end; own++) {
        const int spacing = motion->levels[own->level].spacing;
        for (int k = 0, at = 0; k < count; k++, at += spacing)
            total[k] += own->energies[at] - own->energies[0];
    }
    return sqrt(variance_of_change(total, count));
}

// Every sample of the outermost level is one of the inner levels too.
static LevelState plan_samples(const Integrator *integrator, int level) {
    const double outer = integrator_steps(integrator, 0), stride = ceil(outer / (MOST_SAMPLES - 1));
    const int64_t steps = (int64_t)(stride * integrator_steps(integrator, level) / outer);
    int spacing = (int)((MOST_SAMPLES - 1) / ceil(outer / stride));
    while (steps % spacing)
        spacing--;
    return (LevelState){.stride = steps / spacing, .spacing = spacing};
}

bool integrate_with_violations(const Integrator *integrator, const Action *action, Field *momenta,
                               Violations *violations, Error *error) {
    *violations = (Violations){violations->limit};
    Account *accounts = allocate((size_t)action->term_count, sizeof *accounts);
    Motion motion = {integrator, action->gauge, momenta,
                     violations, accounts,      accounts + action->term_count};
    for (int i = 0; i < action->term_count; i++)
        accounts[i] =
            (Account){action->terms[i], integrator->level_of_term[i], field_like(momenta)};
    for (int level = 0; level < integrator->level_count; level++)
        motion.levels[level] = plan_samples(integrator, level);
    const bool ok = advance(&motion, 0, integrator->length, error);
    for (int level = 0; level < integrator->level_count; level++)
        conclude_level(&motion, level);
    violations->deviation = ok ? total_deviation(&motion) : NAN;
    for (int i = 0; i < action->term_count; i++)
        field_destroy(&accounts[i].force);
    free(accounts);
    action_forget(action);
    return ok;
}
