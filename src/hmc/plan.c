#include "hmc/plan.h"

#include <sys/param.h>

#include "multigrid/choice.h"

static void add_term(ActionPlan *plan, TermPlan term, const char *quark, int number) {
    snprintf(term.name, sizeof term.name, "%s.%d", quark, number);
    if (plan->count < MAX_TERMS)
        plan->terms[plan->count] = term;
    plan->count++;
}

static void add_staggered_quark(ActionPlan *plan, const QuarkSettings *quark, int index) {
    for (int done = 0; done < quark->flavours; done += 4)
        add_term(plan,
                 (TermPlan){TERM_STAGGERED, index, .flavours = MIN(4, quark->flavours - done)},
                 quark->name, done / 4);
}

static void add_wilson_quark(ActionPlan *plan, const QuarkSettings *quark, int index) {
    int number = 0;
    for (int pair = 0; pair < quark->flavours / 2; pair++) {
        double shift = 0;
        for (int i = 0; i < quark->hasenbusch_count; shift = quark->hasenbusch[i++])
            add_term(plan, (TermPlan){TERM_RATIO, index, shift, quark->hasenbusch[i]}, quark->name,
                     number++);
        add_term(plan, (TermPlan){TERM_PAIR, index, shift}, quark->name, number++);
    }
    if (quark->flavours % 2)
        add_term(plan, (TermPlan){TERM_RATIONAL, index}, quark->name, number++);
    if (quark->csw != 0)
        add_term(plan, (TermPlan){TERM_EVEN_SITES, index}, quark->name, number);
}

// The unshifted term of each pair of flavours, of the lightest quark that has pairs.
static void assign_multigrid(ActionPlan *plan, const ActionSettings *settings) {
    bool has_pairs[MAX_QUARKS] = {0};
    for (int i = 0; i < settings->quark_count; i++)
        has_pairs[i] = settings->quarks[i].flavours > 1;
    const int lightest = lightest_quark(settings->quarks, settings->quark_count, has_pairs);
    for (int i = 0; i < plan->count && i < MAX_TERMS; i++) {
        TermPlan *term = &plan->terms[i];
        term->by_multigrid = (term->kind == TERM_RATIO || term->kind == TERM_PAIR) &&
                             term->quark == lightest && term->shift == 0;
    }
}

ActionPlan action_plan(const ActionSettings *settings) {
    ActionPlan plan = {{{TERM_GAUGE, .name = "gauge"}}, .count = 1};
    for (int i = 0; i < settings->quark_count; i++)
        (is_staggered(&settings->quarks[i]) ? add_staggered_quark
                                            : add_wilson_quark)(&plan, &settings->quarks[i], i);
    if (settings->solver.method == METHOD_MULTIGRID)
        assign_multigrid(&plan, settings);
    return plan;
}

void action_plan_log(const ActionSettings *settings, Log *log, const char *prefix) {
    const ActionPlan plan = action_plan(settings);
    for (const TermPlan *term = plan.terms + 1; term < plan.terms + plan.count; term++) {
        if (term->kind == TERM_RATIO)
            log_line(log, "%sterm %s: two flavours, the ratio of the shifts %g and %g", prefix,
                     term->name, term->shift, term->next_shift);
        else if (term->kind == TERM_PAIR)
            log_line(log, "%sterm %s: two flavours at the shift %g", prefix, term->name,
                     term->shift);
        else if (term->kind == TERM_STAGGERED)
            log_line(log, "%sterm %s: the staggered determinant to the power %d/4", prefix,
                     term->name, term->flavours);
        else
            log_line(log, "%sterm %s: %s", prefix, term->name,
                     term->kind == TERM_RATIONAL ? "one flavour, by a rational approximation"
                                                 : "the clover determinant of the even sites");
        if (term->by_multigrid)
            log_line(log, "%sterm %s is solved by multigrid", prefix, term->name);
    }
}
