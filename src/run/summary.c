#include "run/summary.h"

#include <math.h>

enum { LEAST_FOR_ADVICE = 10 };

// A run of rows that ends with the last.
typedef struct {
    const History *history;
    size_t first;
} Rows;

static double row_count(Rows rows) {
    return (double)(rows.history->rows - rows.first);
}

static double mean_of(Rows rows, const double *values, double (*function)(double)) {
    double sum = 0;
    for (size_t row = rows.first; row < rows.history->rows; row++)
        sum += function ? function(values[row]) : values[row];
    return sum / row_count(rows);
}

static double mean(Rows rows, const char *name, double (*function)(double)) {
    return mean_of(rows, history_column(rows.history, name), function);
}

static double term_mean(Rows rows, const Term *term, const char *quantity) {
    return mean_of(rows, history_term_column(rows.history, term->name, quantity), NULL);
}

// The deviation s of a normal dH with the acceptance erfc(s / sqrt 8).
static double deviation_for(double acceptance) {
    double low = 0, high = 75;
    for (int halving = 0; halving < 60; halving++) {
        const double middle = (low + high) / 2;
        *(erfc(middle / sqrt(8)) > acceptance ? &low : &high) = middle;
    }
    return high;
}

// dH scales with the step to the power of the lowest order among the levels.
static double steps_for_80_percent(const Integrator *integrator, double acceptance) {
    int order = SCHEMES[integrator->levels[0].scheme].order;
    for (int level = 1; level < integrator->level_count; level++)
        order = SCHEMES[integrator->levels[level].scheme].order == 2 ? 2 : order;
    const double ratio = deviation_for(acceptance) / deviation_for(0.8);
    return fmax(1, ceil(integrator->levels[0].steps * pow(ratio, 1.0 / order)));
}

// Near 0 the acceptance no longer tells how large dH is.
static void log_suggestion(Log *log, Rows rows, const Integrator *integrator) {
    const Estimate found = history_estimate(rows.history, "dH", rows.first, symmetric_acceptance);
    if (row_count(rows) < LEAST_FOR_ADVICE || !(found.mean > 2 * found.error))
        return;
    log_line(log,
             "suggested steps for 80%% acceptance: %.0f on the outermost level, which has %d; "
             "within one error, %.0f to %.0f",
             steps_for_80_percent(integrator, found.mean), integrator->levels[0].steps,
             steps_for_80_percent(integrator, found.mean + found.error),
             steps_for_80_percent(integrator, found.mean - found.error));
}

static void log_terms(Log *log, Rows rows, const Action *action) {
    log_line(log, "%-16s %10s %10s %7s %10s %10s %6s", "term", "mean force", "max force", "forces",
             "iterations", "seconds", "share");
    for (int i = 0; i < action->term_count; i++) {
        const Term *term = action->terms[i];
        const double seconds = term_mean(rows, term, "seconds");
        log_line(log, "%-16s %10.3e %10.3e %7.0f %10.0f %10.3f %5.1f%%", term->name,
                 term_mean(rows, term, "force_mean"), term_mean(rows, term, "force_max"),
                 term_mean(rows, term, "force_count"), term_mean(rows, term, "iterations"), seconds,
                 100 * seconds / mean(rows, "seconds", NULL));
    }
}

void summary_log(Log *log, const History *history, const Chain *chain, int64_t after) {
    const int64_t thermalise = chain->settings->chain.thermalise;
    const bool thermalised = chain->done > thermalise;
    const int64_t count = chain->done - (thermalised && thermalise > after ? thermalise : after);
    if (count <= 0)
        return;
    const Rows rows = {history, history->rows - (size_t)count};
    log_line(log,
             "means of this job's %.0f trajectories %s thermalising: plaquette %.6f, %.3f s each",
             row_count(rows), thermalised ? "after" : "of", mean(rows, "plaquette", NULL),
             mean(rows, "seconds", NULL));
    if (chain->heatbath || chain_tunes(chain, chain->done)) // a tuner's terms keep changing
        return;
    log_terms(log, rows, &chain->action);
    if (!thermalised)
        return;
    log_line(log, "%.1f%% accepted, <exp(-dH)> = %.4f", 100 * mean(rows, "accepted", NULL),
             mean(rows, "dH", boltzmann_weight));
    log_line(log, "cost %.0f for each accepted trajectory",
             mean(rows, "cost", NULL) / mean(rows, "dH", symmetric_acceptance));
    log_suggestion(log, rows, chain_integrator(chain));
    if (count >= 5 && mean(rows, "accepted", NULL) == 0)
        log_notice(log,
                   "no trajectory was accepted; raise hmc.steps, or hmc.thermalise for a new run");
}
