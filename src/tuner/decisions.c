#include "tuner/decisions.h"

#include <math.h>
#include <sys/param.h>

#include "base/memory.h"
#include "hmc/cost.h"
#include "tuner/search.h"
#include "tuner/splittings.h"

enum { MOST_EXPLORING = 18, MOST_REFINING = 24 };

// The turns of exploring. The usual splittings come round too, so that a drift affects all alike.
static const struct {
    int option;
    bool with_omf2;
} TURNS[] = {{0, true}, {1}, {2}, {0}, {3}, {4}};

// A splitting that seems to gain less than this over the usual one may just have been lucky.
static const double LEAST_GAIN = 0.04;

// Of a quark's lowest mode, until it is measured.
static const double FIRST_MASS = 0.05;

// The force tolerance moves by half decades. Each changes its part of the variance of dH at least
// tenfold, and the cost by 7%, which in steps would buy a variance of 0.1.
static const double SOLVER_VARIANCE = 0.05, HYSTERESIS = 1.5, TIGHTEST = 1e-11, LOOSEST = 1e-5;

// How far an integrator may go beyond what has been measured.
typedef struct {
    double coarsening, doubt; // as in a Search
    enum { ANY_SCHEMES, ONLY_OMF2, MEASURED_SCHEMES, LAST_SCHEMES } schemes;
    bool is_hopeful;
} Leeway;

static const Leeway WHILE_TUNING = {2.1, 0.1};
static const Leeway WITH_OMF2 = {1, 0, ONLY_OMF2};
static const Leeway IN_COMPARISONS = {2.1, 0.3, MEASURED_SCHEMES};
static const Leeway IN_HOPE = {2.1, 0, LAST_SCHEMES, true};
static const Leeway NEAR_THE_END = {1, 0.1, LAST_SCHEMES};
static const Leeway FOR_GOOD = {1, 0, LAST_SCHEMES};

Schedule schedule_of(const TuningTask *task, const TuningState *state, int trajectory) {
    const int count = task->last - state->first + 1;
    const int refining = task->last + 1 - MIN(MOST_REFINING, (count + 2) / 3);
    const int exploring = refining - MIN(MOST_EXPLORING, count / 15 * COUNT_OF(TURNS));
    if (trajectory >= refining)
        return (Schedule){STAGE_REFINING, trajectory - refining, task->last + 1 - refining};
    if (trajectory >= exploring)
        return (Schedule){STAGE_EXPLORING, trajectory - exploring, refining - exploring};
    return (Schedule){STAGE_SETTLING, trajectory - state->first, exploring - state->first};
}

int64_t plan_identity(const ActionPlan *plan) {
    uint64_t hash = 0;
    for (int i = 0; i < plan->count; i++)
        hash = 31 * hash + (uint64_t)term_identity(&plan->terms[i]);
    return (int64_t)(hash >> 1);
}

static bool is_measured(const TermModel *term) {
    return term->weight[term->scheme] > 0;
}

// Beside quarks the gauge force, which comes first, is too cheap to be worth a trial of omf2.
static void limit_schemes(TermModel *term, const TuningTask *task, int index, Leeway leeway) {
    const Integrator *given = task->integrator;
    if (task->given.levels)
        term_model_restrict(term, given->levels[given->level_of_term[index]].scheme);
    else if (task->given.scheme >= 0)
        term_model_restrict(term, (SchemeName)task->given.scheme);
    else if (leeway.schemes == ONLY_OMF2 && (index || !task->action->quark_count))
        term_model_restrict(term, SCHEME_OMF2);
    else if (leeway.schemes == LAST_SCHEMES)
        term_model_restrict(term, term->scheme);
    else if (leeway.schemes == MEASURED_SCHEMES && is_measured(term))
        for (int s = 0; s < SCHEME_COUNT; s++)
            term->step[s] = term->weight[s] > 0 ? term->step[s] : 0;
}

// Completes a choice that has its splittings, and gives its demerit. That is infinite, and nothing
// is predicted, if any term is only a guess.
static double complete(const TuningTask *task, const Model *model, Choice *choice, Leeway leeway) {
    ChosenAction action;
    choice_apply(task, choice, 0, &action);
    TermModel terms[MAX_TERMS];
    double link_costs[MAX_TERMS];
    bool is_known = true;
    for (int i = 0; i < action.plan.count; i++) {
        const TermPlan *term = &action.plan.terms[i];
        terms[i] = model_recall(model, term);
        limit_schemes(&terms[i], task, i, leeway);
        link_costs[i] = term->quark >= 0 ? cost_of_links(&action.quarks[term->quark]) : 0;
        is_known &= is_measured(&terms[i]);
    }
    const Search search = {.terms = terms,
                           .link_costs = link_costs,
                           .count = action.plan.count,
                           .fixed_cost = model->upkeep,
                           .fixed_variance = choice_rational_variance(task, &action),
                           .coherence = model_coherence(model),
                           .length = task->integrator->length,
                           .steps = task->given.steps,
                           .coarsening = leeway.coarsening,
                           .doubt = leeway.doubt,
                           .is_hopeful = leeway.is_hopeful};
    choice->integrator = task->given.levels ? *task->integrator : search_integrator(&search);
    const Prediction prediction = search_predict(&search, &choice->integrator);
    choice->acceptance = is_known ? prediction.acceptance : NAN;
    choice->cost = is_known ? prediction.cost : NAN;
    return is_known ? prediction.demerit : INFINITY;
}

static void set_option(const TuningState *state, int quark, bool of_poles, int option,
                       Choice *choice) {
    const double mass = state->masses[quark] > 0 ? state->masses[quark] : FIRST_MASS;
    if (of_poles)
        splitting_set_poles(&choice->quarks[quark], option);
    else
        splitting_set_shifts(&choice->quarks[quark], mass, option);
}

static void set_all_options(const TuningTask *task, TuningState *state, int option) {
    for (int quark = 0; quark < task->action->quark_count; quark++) {
        set_option(state, quark, false, option, &state->choice);
        set_option(state, quark, true, option, &state->choice);
    }
}

// The terms of different quarks were measured apart, so any of their options can be combined.
static void choose_splittings(const TuningTask *task, TuningState *state) {
    set_all_options(task, state, 0);
    double least = complete(task, &state->model, &state->choice, IN_COMPARISONS);
    for (int k = 0; k < 2 * task->action->quark_count; k++) {
        const int quark = k / 2;
        const bool of_poles = k % 2,
                   is_open = (of_poles ? choice_has_poles : choice_has_shifts)(task, quark);
        double bar = least * (1 - LEAST_GAIN);
        for (int option = 1; is_open && option < SPLITTING_OPTIONS; option++) {
            Choice other = state->choice;
            set_option(state, quark, of_poles, option, &other);
            const double demerit = complete(task, &state->model, &other, IN_COMPARISONS);
            if (demerit < bar) {
                state->choice = other;
                least = bar = demerit;
            }
        }
    }
}

static void name_terms(const TuningTask *task, TuningState *state) {
    ChosenAction action;
    choice_apply(task, &state->choice, 0, &action);
    state->terms = plan_identity(&action.plan);
    state->term_count = action.plan.count;
}

// Caution alone would leave a dear term on too fine a level for good, so refining takes some
// chances. Its last turns take none, since the prediction should rest on the very steps that are
// frozen.
static Leeway leeway_of(Schedule schedule) {
    if (schedule.stage == STAGE_EXPLORING && TURNS[schedule.turn % COUNT_OF(TURNS)].with_omf2)
        return WITH_OMF2;
    if (schedule.stage != STAGE_REFINING)
        return WHILE_TUNING;
    if (3 * schedule.turn >= 2 * schedule.turns)
        return NEAR_THE_END;
    return schedule.turn % 3 == 1 && 2 * schedule.turn < schedule.turns ? IN_HOPE : WHILE_TUNING;
}

// The best splittings may have had luck, so they must hold their place through half of refining.
void decide_trajectory(const TuningTask *task, TuningState *state, Schedule schedule) {
    const bool is_exploring = schedule.stage == STAGE_EXPLORING;
    const int turn = schedule.turn % COUNT_OF(TURNS);
    if (schedule.stage != STAGE_REFINING)
        set_all_options(task, state, is_exploring ? TURNS[turn].option : 0);
    else if (!state->has_chosen_splittings || 2 * schedule.turn <= schedule.turns)
        choose_splittings(task, state);
    state->has_chosen_splittings = schedule.stage == STAGE_REFINING;
    complete(task, &state->model, &state->choice, leeway_of(schedule));
    name_terms(task, state);
}

// Exploring compares costs, so it leaves the tolerance alone. The prediction wants no late
// surprise.
void decide_tolerance(const TuningTask *task, TuningState *state, Schedule schedule,
                      double variance) {
    if (task->given.force_tolerance || !task->action->quark_count ||
        schedule.stage == STAGE_EXPLORING)
        return;
    const double wanted = round(log10(SOLVER_VARIANCE / variance) / HYSTERESIS);
    const double most = schedule.stage == STAGE_SETTLING ? 2 : schedule.turn < schedule.turns / 2;
    const double exponent =
        (round(2 * log10(state->choice.force_tolerance)) + fmax(-2, fmin(wanted, most))) / 2;
    state->choice.force_tolerance = rounded(fmax(TIGHTEST, fmin(LOOSEST, pow(10, exponent))), 1);
}

void decide_for_good(const TuningTask *task, TuningState *state) {
    if (!state->has_chosen_splittings)
        choose_splittings(task, state);
    complete(task, &state->model, &state->choice, FOR_GOOD);
    name_terms(task, state);
}
