#include "run/chain.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/text.h"
#include "gauge/polyakov.h"

Chain chain_create(Domain *domain, const RunSettings *settings) {
    Chain chain = {settings, gauge_create(domain, settings->action.gauge.colours)};
    if (settings->chain.tune) {
        const TuningTask task = tuning_task(settings);
        chain.tuner = tuner_create(&task);
    }
    if (settings->algorithm == ALGORITHM_HMC)
        chain.action = action_create(chain.gauge, chain_action_settings(&chain));
    else
        chain.heatbath = heatbath_create(chain.gauge, &settings->action.gauge);
    return chain;
}

void chain_destroy(Chain *chain) {
    heatbath_destroy(chain->heatbath);
    action_destroy(&chain->action);
    tuner_destroy(chain->tuner);
    free(chain->idle_tuning);
    gauge_destroy(chain->gauge);
}

const ActionSettings *chain_action_settings(const Chain *chain) {
    return chain->tuner ? tuner_action(chain->tuner) : &chain->settings->action;
}

const Integrator *chain_integrator(const Chain *chain) {
    return chain->tuner ? &tuner_choice(chain->tuner)->integrator : &chain->settings->integrator;
}

bool chain_tunes(const Chain *chain, int64_t number) {
    return chain->tuner && number <= chain->settings->chain.thermalise;
}

TrajectoryTask chain_task(const Chain *chain, int64_t number) {
    const ChainSettings *settings = &chain->settings->chain;
    const int every = settings->reversibility_every;
    return (TrajectoryTask){{(Word)settings->seed, (Word)settings->replica, (Word)number},
                            .thermalising = number <= settings->thermalise,
                            .check_reversibility = every && number % every == 0};
}

Provenance chain_provenance(const Chain *chain, const Provenance *run) {
    Provenance own = *run;
    own.lineage.has_thermalising = true;
    own.lineage.is_thermalising = chain_task(chain, chain->done).thermalising;
    return own;
}

static void log_levels(const Chain *chain, Log *log) {
    const Integrator *integrator = chain_integrator(chain);
    for (int level = 0; level < integrator->level_count; level++) {
        TextBuilder builder;
        text_begin(&builder);
        for (int i = 0; i < chain->action.term_count; i++)
            if (integrator->level_of_term[i] == level)
                fprintf(builder.stream, " %s", chain->action.terms[i]->name);
        char *terms = text_end(&builder);
        log_line(log, "level %d: %d %s steps for%s", level, integrator->levels[level].steps,
                 SCHEME_NAMES[integrator->levels[level].scheme], terms);
        free(terms);
    }
}

static void log_trouble(const Chain *chain, Log *log, const char *sequel) {
    for (int i = 0; i < chain->action.term_count; i++) {
        const Term *term = chain->action.terms[i];
        solver_log_trouble(log, term->name, term->usage.restarts, term->usage.fallbacks);
        multigrid_log_retreats(log, term->name, term->usage.retreats);
        if (term->usage.widened)
            log_notice(
                log, "%s: the spectrum [%.3e, %.3e] left the approximation's range%s; it is now %s",
                term->name, term->approximation->spectrum.lowest,
                term->approximation->spectrum.highest, sequel, term->approximation->description);
    }
}

static void log_poles(const Term *term, Log *log) {
    TextBuilder text;
    text_begin(&text);
    for (int k = 0; k < term->approximation->pole_count; k++)
        fprintf(text.stream, " %.3g", term->approximation->pole_shifts[k]);
    char *shifts = text_end(&text);
    log_line(log, "term %s: the forces' poles lie at the shifts%s", term->name, shifts);
    free(shifts);
}

static bool prepare_terms(Chain *chain, Log *log, Error *error) {
    action_plan_log(chain_action_settings(chain), log, "");
    log_levels(chain, log);
    bool widened = false;
    if (!action_cover_spectra(&chain->action, &widened, error))
        return FAIL_WITHIN(error, "trajectory %" PRId64, chain->done + 1);
    log_trouble(chain, log, "");
    for (int i = 0; i < chain->action.term_count; i++) {
        const Term *term = chain->action.terms[i];
        if (term->methods->cover)
            log_line(log, "term %s: spectrum [%.3e, %.3e], approximated %s", term->name,
                     term->approximation->spectrum.lowest, term->approximation->spectrum.highest,
                     term->approximation->description);
        else if (term->approximation && term->approximation->error > 0)
            log_line(log, "term %s: approximated %s", term->name, term->approximation->description);
        if (term->approximation && term->approximation->pole_count)
            log_poles(term, log);
    }
    return true;
}

// Until a frozen choice has run once, each trajectory makes terms of its own.
bool chain_prepare(Chain *chain, Log *log, Error *error) {
    const GivenKeys *given = &chain->settings->given;
    if (chain->idle_tuning && !given->levels && !given->steps)
        log_notice(log,
                   "this run was tuned, but without hmc.tune it now takes the default integrator");
    if (!chain->tuner)
        return prepare_terms(chain, log, error);
    tuning_log(chain->tuner, chain->settings, log, "");
    const int frozen_after = tuner_frozen_after(chain->tuner);
    return !frozen_after || frozen_after == chain->done || prepare_terms(chain, log, error);
}

static Trajectory sweep(Chain *chain, RandomStream stream) {
    const double started = clock_seconds();
    heatbath_sweep(chain->heatbath, stream, chain->settings->chain.overrelax);
    Trajectory result = {.accepted = true, .loops = gauge_loops(chain->gauge)};
    result.seconds = clock_seconds() - started;
    return result;
}

static void watch_signs(const Chain *chain, Log *log) {
    for (int i = 0; i < chain->action.term_count; i++) {
        Term *term = chain->action.terms[i];
        const bool is_negative = term->methods->is_negative && term->methods->is_negative(term);
        if (is_negative && !term->was_negative)
            log_notice(log,
                       "%s: the determinant of the even sites is negative after trajectory %" PRId64
                       ", and the run simulates its size; the history has the sign",
                       term->name, chain->done);
        term->was_negative = is_negative;
    }
}

static void watch_solvers(const Chain *chain, Log *log) {
    for (int i = 0; i < chain->action.term_count; i++) {
        Term *term = chain->action.terms[i];
        const bool by_multigrid = term->usage.multigrid_solves > 0;
        if (by_multigrid != term->was_by_multigrid)
            log_line(log, "term %s: %s the multigrid from trajectory %" PRId64 " on", term->name,
                     by_multigrid ? "uses" : "does without", chain->done);
        term->was_by_multigrid = by_multigrid;
    }
}

static bool move_links(Chain *chain, int64_t number, Trajectory *trajectory, Log *log,
                       Error *error) {
    const TrajectoryTask task = chain_task(chain, number);
    if (chain->heatbath) {
        *trajectory = sweep(chain, task.stream);
        return true;
    }
    return (chain_tunes(chain, number) ? tuner_step(chain->tuner, &chain->action, (int)number, task,
                                                    trajectory, log, error)
                                       : trajectory_run(&chain->action, chain_integrator(chain),
                                                        task, trajectory, error)) ||
           FAIL_WITHIN(error, "trajectory %" PRId64, number);
}

static bool is_just_frozen(const Chain *chain) {
    return chain->tuner && chain->done > 0 && tuner_frozen_after(chain->tuner) == chain->done;
}

bool chain_step(Chain *chain, Trajectory *trajectory, Log *log, Error *error) {
    const int64_t number = chain->done + 1;
    if (is_just_frozen(chain)) {
        tuner_rebuild(chain->tuner, &chain->action);
        if (!prepare_terms(chain, log, error))
            return false;
    }
    if (!move_links(chain, number, trajectory, log, error))
        return false;
    chain->done = number;
    trajectory->polyakov = gauge_polyakov(chain->gauge);
    watch_signs(chain, log);
    if (!chain_tunes(chain, number)) {
        watch_solvers(chain, log);
        log_trouble(chain, log, ", so the trajectory was repeated");
    }
    if (chain_task(chain, number).check_reversibility)
        log_line(log, "reversibility of trajectory %" PRId64 ": dH %.2e, links %.2e", number,
                 trajectory->irreversibility.dH, trajectory->irreversibility.links);
    return true;
}
