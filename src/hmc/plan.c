#include "hmc/plan.h"

#include <math.h>
#include <stdlib.h>

#include "base/text.h"
#include "multigrid/choice.h"

static TermMaker *const TERM_FOR[] = {
    [FACTOR_PAIR] = pseudofermion_term, [FACTOR_RATIO] = pseudofermion_term,
    [FACTOR_SINGLE] = one_flavour_term, [FACTOR_ROOTED] = rooted_term,
    [FACTOR_POLES] = pole_group_term,   [FACTOR_EVEN_SITES] = determinant_term,
};

static void add_term(ActionPlan *plan, TermPlan term) {
    if (plan->count < MAX_TERMS)
        plan->terms[plan->count] = term;
    plan->count++;
}

static void add_quark(ActionPlan *plan, const QuarkSettings *quark, int index) {
    Factors factors = {0};
    quark_kind(quark)->factorise(quark, &factors);
    for (int i = 0; i < factors.count; i++) {
        TermPlan term = {
            .make = TERM_FOR[factors.items[i].type], .quark = index, .factor = factors.items[i]};
        snprintf(term.name, sizeof term.name, "%s.%d", quark->name, i);
        add_term(plan, term);
    }
    free(factors.items);
}

ActionPlan action_plan(const ActionSettings *settings) {
    ActionPlan plan = {0};
    add_term(&plan, (TermPlan){.make = gauge_term, .name = "gauge", .quark = -1});
    for (int i = 0; i < settings->quark_count; i++)
        add_quark(&plan, &settings->quarks[i], i);
    return plan;
}

int action_multigrid_quark(const ActionSettings *settings) {
    bool can[MAX_QUARKS] = {0}, has_pairs[MAX_QUARKS] = {0};
    for (int i = 0; i < settings->quark_count; i++) {
        can[i] = multigrid_can_solve(&settings->quarks[i]);
        has_pairs[i] = can[i] && settings->quarks[i].flavours > 1;
    }
    const int paired = lightest_quark(settings->quarks, settings->quark_count, has_pairs);
    return paired >= 0 ? paired : lightest_quark(settings->quarks, settings->quark_count, can);
}

static bool is_always_by_multigrid(const TermPlan *term, const ActionSettings *settings) {
    return settings->multigrid_use == MULTIGRID_AS_ASKED && term->make == pseudofermion_term &&
           term->quark == action_multigrid_quark(settings) &&
           standby_is_light(&settings->quarks[term->quark], term->factor.shift);
}

// The caller frees the text, as that of the next.
static char *describe_rooted(const Factor *factor) {
    const int power = factor->flavours;
    if (factor->next_shift > 0)
        return text_format("the staggered ratio of the shifts %g and %g, to the power %d/4",
                           factor->shift, factor->next_shift, power);
    return factor->shift > 0
               ? text_format("the staggered determinant at the shift %g, to the power %d/4",
                             factor->shift, power)
               : text_format("the staggered determinant to the power %d/4", power);
}

static char *describe(const Factor *factor, const QuarkSettings *quark) {
    const char *single = quark_is_doublet(quark) ? "doublet" : "flavour";
    switch (factor->type) {
    case FACTOR_PAIR:
        return text_format("two flavours at the shift %g", factor->shift);
    case FACTOR_RATIO:
        return text_format("two flavours, the ratio of the shifts %g and %g", factor->shift,
                           factor->next_shift);
    case FACTOR_SINGLE:
        return isinf(factor->next_shift)
                   ? text_format("one %s, by a rational approximation", single)
                   : text_format("one %s, by a rational approximation, with the poles below %g",
                                 single, factor->next_shift);
    case FACTOR_POLES:
        return isinf(factor->next_shift)
                   ? text_format("the poles of that %s from %g on", single, factor->shift)
                   : text_format("the poles of that %s from %g to %g", single, factor->shift,
                                 factor->next_shift);
    case FACTOR_ROOTED:
        return describe_rooted(factor);
    default:
        return text_format("the clover determinant of the even sites");
    }
}

void action_plan_log(const ActionSettings *settings, Log *log, const char *prefix) {
    const ActionPlan plan = action_plan(settings);
    for (const TermPlan *term = plan.terms + 1; term < plan.terms + plan.count; term++) {
        char *text = describe(&term->factor, &settings->quarks[term->quark]);
        log_line(log, "%sterm %s: %s", prefix, term->name, text);
        if (is_always_by_multigrid(term, settings))
            log_line(log, "%sterm %s is solved by multigrid", prefix, term->name);
        free(text);
    }
    for (const QuarkSettings *quark = settings->quarks;
         quark < settings->quarks + settings->quark_count; quark++)
        if (quark->regulator > 0)
            log_line(log, "%squark %s is regulated, so all results need its reweighting factors",
                     prefix, quark->name);
    if (settings->multigrid_use >= MULTIGRID_WHERE_IT_PAYS)
        log_line(log, "%sthe multigrid takes over any term for which it pays", prefix);
}
