#include "hmc/plan.h"

#include <stdlib.h>

#include "base/text.h"
#include "multigrid/choice.h"

static TermMaker *const TERM_FOR[] = {
    [FACTOR_PAIR] = pseudofermion_term,     [FACTOR_RATIO] = pseudofermion_term,
    [FACTOR_SINGLE] = one_flavour_term,     [FACTOR_ROOTED] = rooted_term,
    [FACTOR_EVEN_SITES] = determinant_term,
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

// The unshifted term of each pair of flavours, of the lightest quark that has pairs.
static void assign_multigrid(ActionPlan *plan, const ActionSettings *settings) {
    bool has_pairs[MAX_QUARKS] = {0};
    for (int i = 0; i < settings->quark_count; i++)
        has_pairs[i] = settings->quarks[i].flavours > 1;
    const int lightest = lightest_quark(settings->quarks, settings->quark_count, has_pairs);
    for (int i = 0; i < plan->count && i < MAX_TERMS; i++) {
        TermPlan *term = &plan->terms[i];
        term->by_multigrid =
            term->make == pseudofermion_term && term->quark == lightest && term->factor.shift == 0;
    }
}

ActionPlan action_plan(const ActionSettings *settings) {
    ActionPlan plan = {0};
    add_term(&plan, (TermPlan){.make = gauge_term, .name = "gauge", .quark = -1});
    for (int i = 0; i < settings->quark_count; i++)
        add_quark(&plan, &settings->quarks[i], i);
    if (settings->solver.action.method == METHOD_MULTIGRID)
        assign_multigrid(&plan, settings);
    return plan;
}

// The caller frees it.
static char *describe(const Factor *factor) {
    switch (factor->type) {
    case FACTOR_PAIR:
        return text_format("two flavours at the shift %g", factor->shift);
    case FACTOR_RATIO:
        return text_format("two flavours, the ratio of the shifts %g and %g", factor->shift,
                           factor->next_shift);
    case FACTOR_SINGLE:
        return text_format("one flavour, by a rational approximation");
    case FACTOR_ROOTED:
        return text_format("the staggered determinant to the power %d/4", factor->flavours);
    default:
        return text_format("the clover determinant of the even sites");
    }
}

void action_plan_log(const ActionSettings *settings, Log *log, const char *prefix) {
    const ActionPlan plan = action_plan(settings);
    for (const TermPlan *term = plan.terms; term < plan.terms + plan.count; term++) {
        char *text = describe(&term->factor);
        if (term->quark >= 0)
            log_line(log, "%sterm %s: %s", prefix, term->name, text);
        if (term->by_multigrid)
            log_line(log, "%sterm %s is solved by multigrid", prefix, term->name);
        free(text);
    }
}
