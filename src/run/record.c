#include "run/record.h"

static void record_term(History *history, const Term *term) {
    const TermUsage *usage = &term->usage;
    history_set_for_term(history, term->name, "force_mean", VALUE_REAL, usage->force_mean);
    history_set_for_term(history, term->name, "force_max", VALUE_REAL, usage->force_max);
    history_set_for_term(history, term->name, "force_count", VALUE_LONG, usage->forces);
    history_set_for_term(history, term->name, "iterations", VALUE_LONG, (double)usage->iterations);
    history_set_for_term(history, term->name, "seconds", VALUE_REAL, usage->seconds);
    history_set_for_term(history, term->name, "solver_seconds", VALUE_REAL, usage->solver_seconds);
    if (term->methods->is_negative)
        history_set_for_term(history, term->name, "sign", VALUE_REAL, term->was_negative ? -1 : 1);
    if (!term->methods->cover)
        return;
    const Approximation *own = term->approximation;
    history_set_for_term(history, term->name, "eigenvalue_min", VALUE_REAL, own->spectrum.lowest);
    history_set_for_term(history, term->name, "eigenvalue_max", VALUE_REAL, own->spectrum.highest);
    history_set_for_term(history, term->name, "range_min", VALUE_REAL, own->range.lowest);
    history_set_for_term(history, term->name, "range_max", VALUE_REAL, own->range.highest);
    history_set_for_term(history, term->name, "approximation_error", VALUE_REAL, own->error);
}

static void record_multigrid(History *history, const Term *term) {
    const TermUsage *usage = &term->usage;
    history_set_for_term(history, term->name, "multigrid_solves", VALUE_LONG,
                         usage->multigrid_solves);
    history_set_for_term(history, term->name, "multigrid_refreshes", VALUE_LONG,
                         usage->improvements);
}

int64_t record_trajectory(History *history, const Chain *chain, const Trajectory *trajectory) {
    const TrajectoryTask task = chain_task(chain, chain->done);
    history_add_row(history, chain->done);
    history_set(history, "plaquette", VALUE_REAL, trajectory->loops.plaquette);
    history_set(history, "rectangle", VALUE_REAL, trajectory->loops.rectangle);
    history_set(history, "polyakov_re", VALUE_REAL, creal(trajectory->polyakov));
    history_set(history, "polyakov_im", VALUE_REAL, cimag(trajectory->polyakov));
    history_set(history, "dH", VALUE_REAL, trajectory->dH);
    history_set(history, "accepted", VALUE_FLAG, trajectory->accepted);
    history_set(history, "thermalising", VALUE_FLAG, task.thermalising);
    history_set(history, "seconds", VALUE_REAL, trajectory->seconds);
    if (chain->heatbath)
        return 0;
    history_set(history, "length", VALUE_REAL, trajectory->length);
    history_set(history, "steps", VALUE_LONG, trajectory->steps);
    history_set(history, "cost", VALUE_REAL, trajectory->cost);
    if (chain->tuner && !task.thermalising)
        history_set(history, "predicted_acceptance", VALUE_REAL,
                    tuner_choice(chain->tuner)->acceptance);
    if (task.check_reversibility) {
        history_set(history, "reversibility/dH", VALUE_REAL, trajectory->irreversibility.dH);
        history_set(history, "reversibility/links", VALUE_REAL, trajectory->irreversibility.links);
    }
    int64_t iterations = 0;
    for (int i = 0; i < chain->action.term_count; i++) {
        record_term(history, chain->action.terms[i]);
        if (chain->settings->action.multigrid_use >= MULTIGRID_WHERE_IT_PAYS)
            record_multigrid(history, chain->action.terms[i]);
        iterations += chain->action.terms[i]->usage.iterations;
    }
    return iterations;
}
