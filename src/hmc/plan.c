#include "hmc/plan.h"

#include <stdlib.h>

#include "multigrid/choice.h"

static const TermKind *const TERM_FOR[FACTOR_TYPES] = {
    [FACTOR_PAIR] = &PSEUDOFERMION_TERM,     [FACTOR_RATIO] = &PSEUDOFERMION_TERM,
    [FACTOR_SINGLE] = &ONE_FLAVOUR_TERM,     [FACTOR_ROOTED] = &ROOTED_TERM,
    [FACTOR_EVEN_SITES] = &DETERMINANT_TERM,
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
            .kind = TERM_FOR[factors.items[i].type], .quark = index, .factor = factors.items[i]};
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
            term->kind == &PSEUDOFERMION_TERM && term->quark == lightest && term->factor.shift == 0;
    }
}

ActionPlan action_plan(const ActionSettings *settings) {
    ActionPlan plan = {0};
    add_term(&plan, (TermPlan){.kind = &GAUGE_TERM, .name = "gauge", .quark = -1});
    for (int i = 0; i < settings->quark_count; i++)
        add_quark(&plan, &settings->quarks[i], i);
    if (settings->solver.action.method == METHOD_MULTIGRID)
        assign_multigrid(&plan, settings);
    return plan;
}

void action_plan_log(const ActionSettings *settings, Log *log, const char *prefix) {
    const ActionPlan plan = action_plan(settings);
    for (const TermPlan *term = plan.terms; term < plan.terms + plan.count; term++) {
        char *text = term->kind->describe ? term->kind->describe(&term->factor) : NULL;
        if (text)
            log_line(log, "%sterm %s: %s", prefix, term->name, text);
        if (term->by_multigrid)
            log_line(log, "%sterm %s is solved by multigrid", prefix, term->name);
        free(text);
    }
}
