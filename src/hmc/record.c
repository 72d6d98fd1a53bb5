#include "hmc/record.h"

#include <math.h>
#include <stdlib.h>

#include "base/text.h"

static void set_for_term(History *history, const Term *term, const char *quantity, ValueType type,
                         double value) {
    char *name = text_format("terms/%s/%s", term->name, quantity);
    history_set(history, name, type, value);
    free(name);
}

int64_t record_trajectory(History *history, int64_t number, const Trajectory *trajectory,
                          bool thermalising, const Action *action, const Integrator *integrator) {
    history_add_row(history, number);
    history_set(history, "plaquette", VALUE_REAL, trajectory->loops.plaquette);
    history_set(history, "rectangle", VALUE_REAL, trajectory->loops.rectangle);
    history_set(history, "dH", VALUE_REAL, trajectory->dH);
    history_set(history, "accepted", VALUE_FLAG, trajectory->accepted);
    history_set(history, "thermalising", VALUE_FLAG, thermalising);
    history_set(history, "seconds", VALUE_REAL, trajectory->seconds);
    history_set(history, "length", VALUE_REAL, integrator->length);
    history_set(history, "steps", VALUE_LONG, integrator->levels[0].steps);
    int64_t iterations = 0;
    for (int i = 0; i < action->term_count; i++) {
        const Term *term = action->terms[i];
        const TermUsage *usage = &term->usage;
        set_for_term(history, term, "force_mean", VALUE_REAL, usage->force_mean);
        set_for_term(history, term, "force_max", VALUE_REAL, usage->force_max);
        set_for_term(history, term, "force_count", VALUE_LONG, usage->forces);
        set_for_term(history, term, "iterations", VALUE_LONG, (double)usage->iterations);
        set_for_term(history, term, "seconds", VALUE_REAL, usage->seconds);
        iterations += usage->iterations;
    }
    return iterations;
}

void record_log_levels(Log *log, const Integrator *integrator, const Action *action) {
    for (int level = 0; level < integrator->level_count; level++) {
        TextBuilder builder;
        text_begin(&builder);
        for (int i = 0; i < action->term_count; i++)
            if (integrator->level_of_term[i] == level)
                fprintf(builder.stream, " %s", action->terms[i]->name);
        char *terms = text_end(&builder);
        log_line(log, "level %d: %d %s steps for%s", level, integrator->levels[level].steps,
                 SCHEME_NAMES[integrator->levels[level].scheme], terms);
        free(terms);
    }
}

void record_log_summary(Log *log, const History *history) {
    const double *thermalising = history_column(history, "thermalising");
    const double *accepted = history_column(history, "accepted");
    const double *plaquette = history_column(history, "plaquette"),
                 *dH = history_column(history, "dH");
    double count = 0, accepted_sum = 0, plaquette_sum = 0, weight_sum = 0;
    for (size_t row = 0; thermalising && accepted && plaquette && dH && row < history->rows;
         row++) {
        if (thermalising[row] != 0)
            continue;
        count++;
        accepted_sum += accepted[row];
        plaquette_sum += plaquette[row];
        weight_sum += exp(-dH[row]);
    }
    if (count > 0)
        log_line(log,
                 "after thermalising: %.0f trajectories, %.1f%% accepted, "
                 "<exp(-dH)> = %.4f, <plaquette> = %.6f",
                 count, 100 * accepted_sum / count, weight_sum / count, plaquette_sum / count);
    if (count >= 5 && accepted_sum == 0)
        log_notice(log,
                   "no trajectory was accepted; raise hmc.steps, or hmc.thermalise for a new run");
}
