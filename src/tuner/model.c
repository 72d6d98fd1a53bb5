#include "tuner/model.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/text.h"

// A trajectory with a larger deviation is rejected all the same, so a spike counts for no more.
static const double LARGEST_DEVIATION = 2.5;

// For a slow term on links of which nothing is known. Each faster pace halves the step.
static const double FIRST_STEP = 0.15, FIRST_DEVIATION = 0.15, FIRST_STEP_COST = 1000;

// The loss of acceptance is linear in the deviation, so that is what is averaged. The root of a
// variance from a few samples is too small by about this factor.
static const double BIAS_OF_ROOT = 1.05;

// The terms are taken as independent until about one trajectory has told otherwise.
static const double PRIOR_DEVIATION = 0.5, MEMORY_OF_COHERENCE = 0.92;

// Too large a step magnifies the solver's error too, so that is to blame only if it is also such a
// share of the variance of dH.
static const double LARGEST_SOLVER_VARIANCE = 0.1, SOLVER_SHARE = 0.3;

// A term that has not run for so many trajectories is forgotten.
enum { LONGEST_MEMORY = 24 };

Model model_copy(const Model *model) {
    Model copy = *model;
    copy.terms = allocate((size_t)model->count + 1, sizeof *copy.terms);
    for (int i = 0; i < model->count; i++)
        copy.terms[i] = model->terms[i];
    return copy;
}

void model_destroy(Model *model) {
    free(model->terms);
    *model = (Model){0};
}

int64_t term_identity(const TermPlan *term) {
    const Factor *factor = &term->factor;
    char *text = text_format("%d %d %d %.6e %.6e", term->quark, (int)factor->type, factor->flavours,
                             factor->shift, factor->next_shift);
    const uint64_t hash = text_hash(HASH_START, text);
    free(text);
    return (int64_t)(hash >> 1);
}

// Ratios and the lowest poles have small forces, which are dear.
static Pace pace_of(const TermPlan *term) {
    if (term->quark < 0)
        return PACE_FAST;
    return term->factor.next_shift > 0 && term->factor.type != FACTOR_POLES ? PACE_SLOW
                                                                            : PACE_MIDDLE;
}

static TermModel *find(const Model *model, int64_t identity) {
    for (int i = 0; i < model->count; i++)
        if (model->terms[i].identity == identity)
            return &model->terms[i];
    return NULL;
}

// Its pace counts most, then its quark, and then its shift.
static const TermModel *most_like(const Model *model, const TermModel *wanted) {
    const TermModel *best = NULL;
    double least = INFINITY;
    for (const TermModel *term = model->terms; term < model->terms + model->count; term++) {
        const double distance = 1e4 * abs((int)term->pace - (int)wanted->pace) +
                                1e2 * (term->quark != wanted->quark) +
                                fabs(log((term->shift + 1e-3) / (wanted->shift + 1e-3)));
        best = distance < least ? term : best;
        least = fmin(least, distance);
    }
    return best;
}

TermModel model_recall(const Model *model, const TermPlan *term) {
    TermModel guess = {term_identity(term), term->quark, pace_of(term), term->factor.shift};
    const TermModel *known = find(model, guess.identity);
    if (known)
        return *known;
    TermModel first = {.scheme = SCHEME_FORCE_GRADIENT};
    first.step[first.scheme] = FIRST_STEP;
    first.deviation[first.scheme] = FIRST_DEVIATION;
    first.step_cost[first.scheme] = FIRST_STEP_COST;
    const TermModel *like = model->count ? most_like(model, &guess) : &first;
    const double ratio = pow(2, (int)like->pace - (int)guess.pace);
    guess.scheme = like->scheme;
    for (int s = 0; s < SCHEME_COUNT; s++) {
        guess.step[s] = like->step[s] * ratio;
        guess.deviation[s] = like->deviation[s];
        guess.step_cost[s] = like->step_cost[s] * pow(ratio, 3);
    }
    return guess;
}

// The guess has as many forces in a trajectory.
void term_model_restrict(TermModel *term, SchemeName scheme) {
    const SchemeName last = term->scheme;
    if (term->step[scheme] == 0) {
        const double ratio = (double)scheme_forces(scheme) / scheme_forces(last);
        term->step[scheme] = term->step[last] * ratio;
        term->deviation[scheme] = term->deviation[last];
        term->step_cost[scheme] = term->step_cost[last] * ratio;
    }
    for (int s = 0; s < SCHEME_COUNT; s++)
        term->step[s] = s == (int)scheme ? term->step[s] : 0;
}

// Larger steps come nearer to instability. Smaller ones gain less than the order promises if the
// force has peaks that the steps do not resolve. The hope is that much of a small deviation comes
// from the solver or from the outer levels, and does not grow.
double term_model_deviation(const TermModel *term, SchemeName scheme, double step,
                            bool is_hopeful) {
    const double ratio = step / term->step[scheme], order = SCHEMES[scheme].order;
    const double power = ratio <= 1 ? 0.75 * order : is_hopeful ? 0.6 * order : order + 0.5;
    return term->deviation[scheme] * pow(ratio, power);
}

// Earlier trajectories count for less the more their step differed.
static void add_sample(TermModel *term, SchemeName scheme, double step, Violation found,
                       double memory) {
    const double ratio = term->weight[scheme] > 0 ? step / term->step[scheme] : 1;
    const double kept = term->weight[scheme] * memory * pow(fmin(ratio, 1 / ratio), 4);
    const double before =
        fmin(LARGEST_DEVIATION, term->deviation[scheme] * pow(ratio, SCHEMES[scheme].order));
    const double now = fmin(LARGEST_DEVIATION, BIAS_OF_ROOT * found.deviation);
    const double kept_of_cost = fmin(kept, 1); // it hardly scatters, but drifts
    term->deviation[scheme] = (kept * before + now) / (kept + 1);
    term->step_cost[scheme] =
        (kept_of_cost * term->step_cost[scheme] + found.step_cost) / (kept_of_cost + 1);
    term->weight[scheme] = kept + 1;
    term->step[scheme] = step;
    term->scheme = scheme;
}

static void store(Model *model, const TermModel *term) {
    TermModel *place = find(model, term->identity);
    if (!place) {
        model->terms = reallocate(model->terms, (size_t)model->count + 1, sizeof *term);
        place = &model->terms[model->count++];
    }
    *place = *term;
}

static bool was_repeated(const Action *action) {
    bool widened = false;
    for (int i = 0; i < action->term_count; i++)
        widened |= action->terms[i]->usage.widened;
    return widened;
}

bool model_blames_solver(const Violations *violations) {
    return violations->solver_variance >
           fmax(LARGEST_SOLVER_VARIANCE, SOLVER_SHARE * pow(violations->deviation, 2));
}

static void learn_term(Model *model, const Lesson *lesson, int index) {
    const Integrator *integrator = lesson->integrator;
    const int level = integrator->level_of_term[index];
    const SchemeName scheme = integrator->levels[level].scheme;
    const double step = integrator->length / integrator_steps(integrator, level);
    TermModel term = model_recall(model, &lesson->plan->terms[index]), alone = term;
    Violation found = lesson->violations->terms[index];
    term_model_restrict(&alone, scheme);
    if (lesson->has_failed && !(found.deviation > LARGEST_DEVIATION))
        return;
    if (lesson->has_failed)
        found.step_cost = alone.step_cost[scheme];
    else if (!was_repeated(lesson->action))
        term.other_cost = lesson->action->terms[index]->usage.cost - found.motion_cost;
    if (!lesson->has_failed && model_blames_solver(lesson->violations))
        found.deviation =
            fmin(found.deviation, term_model_deviation(&alone, scheme, step, false) / BIAS_OF_ROOT);
    add_sample(&term, scheme, step, found, lesson->has_failed ? 0 : lesson->memory);
    term.trajectory = lesson->trajectory;
    store(model, &term);
}

double model_coherence(const Model *model) {
    return (model->whole_deviation + PRIOR_DEVIATION) / (model->parts_deviation + PRIOR_DEVIATION);
}

static void learn_coherence(Model *model, const Lesson *lesson) {
    const Violations *found = lesson->violations;
    double parts = 0;
    for (int i = 0; i < lesson->plan->count; i++)
        parts = hypot(parts, found->terms[i].deviation);
    const double weight = fmin(1, LARGEST_DEVIATION / fmax(parts, found->deviation));
    model->whole_deviation =
        MEMORY_OF_COHERENCE * model->whole_deviation + weight * found->deviation;
    model->parts_deviation = MEMORY_OF_COHERENCE * model->parts_deviation + weight * parts;
}

void model_learn(Model *model, const Lesson *lesson) {
    for (int i = 0; i < lesson->plan->count; i++)
        learn_term(model, lesson, i);
    if (lesson->has_failed)
        return;
    if (!model_blames_solver(lesson->violations))
        learn_coherence(model, lesson);
    const double upkeep = action_upkeep(lesson->action);
    model->upkeep = model->upkeep > 0 && upkeep > 0 ? (2 * model->upkeep + upkeep) / 3 : upkeep;
    int kept = 0;
    for (int i = 0; i < model->count; i++)
        if (lesson->trajectory - model->terms[i].trajectory <= LONGEST_MEMORY)
            model->terms[kept++] = model->terms[i];
    model->count = kept;
}
