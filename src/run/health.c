#include "run/health.h"

#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "run/checkpoint.h"
#include "run/history_file.h"
#include "run/logbook.h"
#include "run/settings.h"

static const double SPIKE = 10; // in |dH|

enum { RECENT_ROWS = 100 };

// The total that the last job was given; NaN if unknown.
static double total_of(const History *history) {
    Error ignored;
    const char *stored = history->settings ? history->settings : "";
    double total = NAN;
    for (Algorithm algorithm = ALGORITHM_HMC; algorithm <= ALGORITHM_HEATBATH; algorithm++) {
        Input *input = input_parse("", stored, strlen(stored), &ignored);
        RunSettings settings;
        if (input && run_settings_read(&settings, algorithm, input, &ignored))
            total = settings.chain.trajectories;
        input_destroy(input);
    }
    return total;
}

static size_t first_thermalised(const History *history) {
    const double *thermalising = history_column(history, "thermalising");
    size_t row = history->rows;
    while (row > 0 && !(thermalising && thermalising[row - 1]))
        row--;
    return row;
}

static void examine_accept_step(Health *health, const History *history, size_t first) {
    const size_t recent = MAX(first, history->rows - MIN(history->rows, RECENT_ROWS));
    health->acceptance = history_estimate(history, "accepted", first, NULL).mean;
    health->recent_acceptance = history_estimate(history, "accepted", recent, NULL).mean;
    health->weight = history_estimate(history, "dH", first, boltzmann_weight);
    health->largest_dH = health->last_spike = NAN;
    const double *dH = history_column(history, "dH");
    for (size_t row = first; dH && row < history->rows; row++) {
        health->largest_dH = fmax(health->largest_dH, fabs(dH[row]));
        if (fabs(dH[row]) > SPIKE) {
            health->spikes++;
            health->last_spike = history_column(history, "trajectory")[row];
        }
    }
    for (const Column *c = history->columns; c < history->columns + history->column_count; c++)
        for (size_t row = first; fnmatch("terms/*/sign", c->name, 0) == 0 && row < history->rows;
             row++)
            health->negative_signs += c->values[row] < 0;
}

static void examine_prediction(Health *health, const History *history, size_t first) {
    const double *predicted = history_column(history, "predicted_acceptance");
    const size_t rows = history->rows;
    size_t row = rows;
    while (predicted && row > first && rows - row < RECENT_ROWS &&
           predicted[row - 1] == predicted[rows - 1])
        row--;
    health->predicted_rows = (double)(rows - row);
    health->predicted_acceptance = predicted && row < rows ? predicted[row] : NAN;
    health->expected_acceptance = history_estimate(history, "dH", row, symmetric_acceptance);
}

static void examine(Health *health, const History *history) {
    const size_t rows = history->rows, first = first_thermalised(history);
    const double *plaquettes = history_column(history, "plaquette");
    health->holes = history_holes(history, history_last(history));
    health->last_saved = history->last_saved;
    health->done = (double)history_last(history);
    health->total = total_of(history);
    health->seconds_each =
        history_estimate(history, "seconds", rows - MIN(rows, RECENT_ROWS), NULL).mean;
    health->thermalised = (double)(rows - first);
    health->plaquette = history_estimate(history, "plaquette", first, NULL);
    health->drift = plaquettes ? estimate_drift(plaquettes + first, rows - first) : NAN;
    health->has_accept_step = history_column(history, "steps"); // the heatbath has none
    const bool has_ended = first < rows || health->done >= health->total;
    health->was_unsettled =
        plaquettes && has_ended && estimate_is_unsettled(plaquettes, first, rows);
    examine_accept_step(health, history, first);
    examine_prediction(health, history, first);
}

static void report_verdict(Report *report, const Health *health) {
    char *faults = health_faults(health);
    const bool can_judge = faults || health->thermalised >= LEAST_FOR_DRIFT;
    if (can_judge)
        report_flag(report, "healthy", !faults);
    else
        report_text(report, "healthy", NULL);
    report_text(report, "verdict",
                faults      ? faults
                : can_judge ? "Nothing is seen to be wrong."
                            : "Too few trajectories are past thermalising to judge the run.");
    free(faults);
}

static void report_health(Report *report, const Health *health) {
    report_text(report, "state", health->state.word);
    if (health->state.is_locked >= 0)
        report_flag(report, "job_alive", health->state.is_locked);
    report_number(report, "trajectories", health->done, 10);
    report_number(report, "total", health->total, 10);
    report_number(report, "seconds_each", health->seconds_each, 4);
    const double left = health->total - health->done;
    report_duration(report, "time_to_finish", left <= 0 ? 0 : health->seconds_each * left);
    report_number(report, "after_thermalising", health->thermalised, 10);
    report_estimate(report, "plaquette", health->plaquette.mean, health->plaquette.error);
    report_number(report, "plaquette_tau_int", health->plaquette.tau, 3);
    if (health->has_accept_step) {
        report_number(report, "acceptance", health->acceptance, 4);
        if (health->predicted_rows > 0)
            report_number(report, "predicted_acceptance", health->predicted_acceptance, 4);
        report_estimate(report, "exp_minus_dH", health->weight.mean, health->weight.error);
        report_number(report, "largest_dH", health->largest_dH, 4);
        report_number(report, "spikes", health->spikes, 10);
        report_number(report, "last_spike", health->last_spike, 10);
    }
    report_text(report, "holes", health->holes);
    report_verdict(report, health);
}

bool health_report(const char *directory, Report *report, Error *error) {
    Health health = {0};
    History history = {0};
    LogText log = {0};
    const bool ok =
        run_directory_get_state(directory, &health.state, error) &&
        history_load(&history, directory, error) &&
        checkpoints_find_newest(directory, &health.newest_state, error) &&
        (strcmp(health.state.word, "failed") != 0 || logbook_read(directory, &log, error));
    if (ok) {
        health.last_error = logbook_last_error(log);
        examine(&health, &history);
        report_text(report, "directory", directory);
        report_health(report, &health);
        report_end(report);
    }
    free(health.last_error);
    free(health.holes);
    free(log.bytes);
    history_destroy(&history);
    return ok;
}
