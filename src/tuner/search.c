#include "tuner/search.h"

#include <math.h>
#include <sys/param.h>

#include "base/memory.h"
#include "hmc/levels.h"

enum { MOST_LEVELS = 3, MOST_INNER_STEPS = 13 };

// The variance of dH at 75% acceptance. Below that acceptance the cost is flat, and the chain
// sticks for longer.
static const double LARGEST_VARIANCE = 0.406;

// What a term is charged for a step that is beyond what is known of it.
static const double VARIANCE_OF_UNKNOWN = 10;

// A term on a level.
typedef struct {
    double cost, variance, feared_variance;
} Charge;

static Charge charge_of(const Search *search, const Integrator *integrator, int index, int level) {
    const TermModel *term = &search->terms[index];
    const SchemeName scheme = integrator->levels[level].scheme;
    if (term->step[scheme] == 0)
        return (Charge){INFINITY, INFINITY, INFINITY};
    const double steps = integrator_steps(integrator, level), step = search->length / steps;
    const double weight = term->weight[scheme];
    const double deviation =
        search->coherence * term_model_deviation(term, scheme, step, search->is_hopeful);
    const double excess = step / term->step[scheme] / (weight > 0 ? search->coarsening : 1);
    const double feared = deviation * (weight > 0 ? 1 + search->doubt / sqrt(weight) : 1);
    return (Charge){term->other_cost + steps * term->step_cost[scheme], deviation * deviation,
                    feared * feared + (excess > 1 + 1e-9 ? VARIANCE_OF_UNKNOWN * excess : 0)};
}

// An outer level shares the links of an inner one, except in the middle of a force-gradient step.
static double links_cost(const Search *search, const Integrator *integrator) {
    double total = 0, inner = 0;
    for (int level = integrator->level_count - 1; level >= 0; level--) {
        double own = 0;
        for (int i = 0; i < search->count; i++)
            own = integrator->level_of_term[i] == level ? fmax(own, search->link_costs[i]) : own;
        const SchemeName scheme = integrator->levels[level].scheme;
        const int uses = inner > 0 ? 2 * (scheme == SCHEME_FORCE_GRADIENT) : scheme_forces(scheme);
        total += own * uses * integrator_steps(integrator, level);
        inner += own;
    }
    return total;
}

// For a normal dH (Gupta et al., Phys. Lett. B242 (1990) 437).
static double acceptance_at(double variance) {
    return erfc(sqrt(variance / 8));
}

static Prediction predict(const Search *search, const Integrator *integrator,
                          const Charge *charges) {
    Charge sum = {search->fixed_cost + links_cost(search, integrator), search->fixed_variance,
                  search->fixed_variance};
    for (int i = 0; i < search->count; i++) {
        sum.cost += charges[i].cost;
        sum.variance += charges[i].variance;
        sum.feared_variance += charges[i].feared_variance;
    }
    const double feared = sum.feared_variance;
    return (Prediction){acceptance_at(sum.variance), sum.cost,
                        sum.cost / acceptance_at(fmin(feared, LARGEST_VARIANCE)) *
                            fmax(1, feared / LARGEST_VARIANCE)};
}

Prediction search_predict(const Search *search, const Integrator *integrator) {
    Charge charges[MAX_TERMS];
    for (int i = 0; i < search->count; i++)
        charges[i] = charge_of(search, integrator, i, integrator->level_of_term[i]);
    return predict(search, integrator, charges);
}

// An integrator in the making.
typedef struct {
    const Search *search;
    Integrator now, best;
    double least_demerit;
    Charge offers[MAX_TERMS][MOST_LEVELS], charges[MAX_TERMS];
} Trial;

static void place(Trial *trial, int term, int level) {
    trial->now.level_of_term[term] = level;
    trial->charges[term] = trial->offers[term][level];
}

// Each term starts on the level whose step is nearest to the one that it last had.
static void place_all(Trial *trial) {
    const Search *search = trial->search;
    for (int i = 0; i < search->count; i++) {
        double nearest = INFINITY;
        for (int level = 0; level < trial->now.level_count; level++) {
            trial->offers[i][level] = charge_of(search, &trial->now, i, level);
            const double known = search->terms[i].step[trial->now.levels[level].scheme];
            const double distance =
                fabs(log(known * integrator_steps(&trial->now, level) / search->length));
            if (level == 0 || distance < nearest)
                place(trial, i, level);
            nearest = fmin(nearest, distance);
        }
    }
}

// Moves single terms while that helps, and gives the demerit.
static double improve(Trial *trial) {
    double least = predict(trial->search, &trial->now, trial->charges).demerit;
    for (double before = INFINITY; least < before;) {
        before = least;
        for (int i = 0; i < trial->search->count; i++)
            for (int level = 0; level < trial->now.level_count; level++) {
                const int old = trial->now.level_of_term[i];
                place(trial, i, level);
                const double demerit = predict(trial->search, &trial->now, trial->charges).demerit;
                if (!(demerit < least))
                    place(trial, i, old);
                least = fmin(least, demerit);
            }
    }
    return least;
}

static bool uses_every_level(const Trial *trial) {
    unsigned used = 0;
    for (int i = 0; i < trial->search->count; i++)
        used |= 1U << trial->now.level_of_term[i];
    return used + 1 == 1U << trial->now.level_count;
}

static void try_levels(Trial *trial) {
    place_all(trial);
    const double demerit = improve(trial);
    if (demerit < trial->least_demerit && uses_every_level(trial)) {
        trial->least_demerit = demerit;
        trial->best = trial->now;
    }
}

// The least step of any term with a scheme; infinite if none may take it.
static double finest_step(const Search *search, SchemeName scheme) {
    double step = INFINITY;
    for (int i = 0; i < search->count; i++)
        step = search->terms[i].step[scheme] > 0 ? fmin(step, search->terms[i].step[scheme]) : step;
    return step;
}

// The next count of steps that is worth a try on a level, or 0.
static int next_steps(const Search *search, int level, int steps) {
    if (level == 0 && search->steps)
        return steps ? 0 : search->steps;
    const int next = steps + MAX(1, steps / (level ? 3 : 12));
    return next <= (level ? MOST_INNER_STEPS : MAX_STEPS) ? next : 0;
}

// Tries the present levels with one more within them, and all that go on from there. No step need
// be far below the finest so far.
static void add_level(Trial *trial) {
    const Search *search = trial->search;
    const int level = trial->now.level_count++;
    for (SchemeName scheme = 0; (int)scheme < SCHEME_COUNT; scheme++) {
        const double most = 3 * search->length / finest_step(search, scheme);
        const int fewest = next_steps(search, level, 0);
        for (int steps = fewest; most > 0 && steps; steps = next_steps(search, level, steps)) {
            trial->now.levels[level] = (Level){scheme, steps};
            if (steps > fewest && integrator_steps(&trial->now, level) > most)
                break;
            try_levels(trial);
            if (level + 1 < MIN(MOST_LEVELS, search->count))
                add_level(trial);
        }
    }
    trial->now.level_count--;
}

Integrator search_integrator(const Search *search) {
    Trial trial = {search, {search->length}, .least_demerit = INFINITY};
    add_level(&trial);
    return trial.best;
}
