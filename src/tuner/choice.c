#include "tuner/choice.h"

#include <math.h>
#include <stdlib.h>

#include "fermion/kind.h"

// An approximation's degree grows only with the logarithm of its error, so it gets a small part of
// the variance of dH, which is 0.25 at 80% acceptance.
static const double RATIONAL_VARIANCE = 0.01, ROUGHEST_RATIONAL = 1e-3;

double rounded(double value, int digits) {
    char text[32];
    snprintf(text, sizeof text, "%.*e", digits - 1, value);
    return strtod(text, NULL);
}

static int count_factors(const QuarkSettings *quark, FactorType type) {
    Factors factors = {0};
    quark_kind(quark)->factorise(quark, &factors);
    int count = 0;
    for (int i = 0; i < factors.count; i++)
        count += factors.items[i].type == type;
    free(factors.items);
    return count;
}

bool choice_has_shifts(const TuningTask *task, int quark) {
    const QuarkSettings *own = &task->action->quarks[quark];
    return !task->given.levels && !task->given.shifts[quark] &&
           count_factors(own, FACTOR_PAIR) + count_factors(own, FACTOR_ROOTED) > 0;
}

bool choice_has_poles(const TuningTask *task, int quark) {
    return !task->given.levels && !task->given.poles[quark] &&
           count_factors(&task->action->quarks[quark], FACTOR_SINGLE) > 0;
}

// The complex components of all pseudofermions whose forces are approximated. Each adds the square
// of the approximation's error to the variance of dH.
static double rational_components(const TuningTask *task, const ActionSettings *action) {
    double count = 0;
    for (const QuarkSettings *q = action->quarks; q < action->quarks + action->quark_count; q++)
        count +=
            quark_spins(q) * (count_factors(q, FACTOR_SINGLE) + count_factors(q, FACTOR_ROOTED));
    return count * action->gauge.colours * task->sites / 2;
}

double choice_rational_variance(const TuningTask *task, const ChosenAction *action) {
    return rational_components(task, &action->settings) *
           pow(solver_rational_error(&action->settings.solver), 2);
}

static void choose_solver(const TuningTask *task, const Choice *choice, ActionSettings *action) {
    HmcSolver *solver = &action->solver;
    solver->force_tolerance = choice->force_tolerance;
    const double components = rational_components(task, action);
    if (components == 0)
        return;
    solver->weigh_poles |= !task->given.weigh_poles;
    if (isnan(solver->rational_error))
        solver->rational_error =
            rounded(fmin(ROUGHEST_RATIONAL, sqrt(RATIONAL_VARIANCE / components)), 1);
}

static void split(const TuningTask *task, int index, Splitting *splitting, QuarkSettings *quark) {
    if (choice_has_shifts(task, index) && splitting->shifts[0] > 0) {
        quark->hasenbusch = splitting->shifts;
        while (quark->hasenbusch_count < MAX_TUNED_SHIFTS &&
               splitting->shifts[quark->hasenbusch_count] > 0)
            quark->hasenbusch_count++;
    }
    if (choice_has_poles(task, index) && splitting->pole_split > 0) {
        quark->pole_splits = &splitting->pole_split;
        quark->pole_split_count = 1;
    }
}

void choice_apply(const TuningTask *task, const Choice *choice, double added_mass,
                  ChosenAction *out) {
    out->settings = *task->action;
    out->settings.quarks = out->quarks;
    for (int i = 0; i < out->settings.quark_count; i++) {
        out->quarks[i] = quark_heavier(&task->action->quarks[i], added_mass);
        out->splittings[i] = choice->quarks[i];
        split(task, i, &out->splittings[i], &out->quarks[i]);
    }
    choose_solver(task, choice, &out->settings);
    out->plan = action_plan(&out->settings);
}

void choice_apply_largest(const TuningTask *task, ChosenAction *out) {
    Choice choice = {.force_tolerance = task->action->solver.force_tolerance};
    for (int i = 0; i < task->action->quark_count; i++) {
        choice.quarks[i].pole_split = 0.4;
        for (int k = 0; k < MAX_TUNED_SHIFTS; k++)
            choice.quarks[i].shifts[k] = 2 * task->action->quarks[i].regulator + 0.003 * pow(3, k);
    }
    choice_apply(task, &choice, 0, out);
}
