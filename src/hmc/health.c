#include "hmc/health.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/memory.h"
#include "base/statistics.h"
#include "base/text.h"
#include "hmc/directory.h"
#include "hmc/history.h"
#include "hmc/settings.h"

static const double SPIKE = 10; // in |dH|

enum { ROWS_FOR_PACE = 100 };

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

// Of the rows from `first` on.
static Estimate estimate(const History *history, const char *name, size_t first,
                         double (*function)(double)) {
    const double *column = history_column(history, name);
    const size_t count = column ? history->rows - first : 0;
    double *values = allocate(count, sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = function ? function(column[first + i]) : column[first + i];
    const Estimate result = estimate_mean(values, count);
    free(values);
    return result;
}

static void report_progress(Report *report, const History *history) {
    const size_t rows = history->rows;
    const double done = rows ? history_column(history, "trajectory")[rows - 1] : 0;
    const double total = total_of(history);
    const double pace = estimate(history, "seconds", rows - MIN(rows, ROWS_FOR_PACE), NULL).mean;
    report_number(report, "trajectories", done, 10);
    report_number(report, "total", total, 10);
    report_number(report, "seconds_each", pace, 4);
    report_duration(report, "time_to_finish", done >= total ? 0 : pace * (total - done));
}

static size_t first_thermalised(const History *history) {
    const double *thermalising = history_column(history, "thermalising");
    size_t row = history->rows;
    while (row > 0 && !(thermalising && thermalising[row - 1]))
        row--;
    return row;
}

static void report_accept_step(Report *report, const History *history, size_t first) {
    const Estimate weight = estimate(history, "dH", first, boltzmann_weight);
    report_number(report, "acceptance", estimate(history, "accepted", first, NULL).mean, 4);
    report_estimate(report, "exp_minus_dH", weight.mean, weight.error);
    const double *dH = history_column(history, "dH");
    double spikes = 0, largest = NAN, last_spike = NAN;
    for (size_t row = first; dH && row < history->rows; row++) {
        largest = fmax(largest, fabs(dH[row]));
        if (fabs(dH[row]) > SPIKE) {
            spikes++;
            last_spike = history_column(history, "trajectory")[row];
        }
    }
    report_number(report, "largest_dH", largest, 4);
    report_number(report, "spikes", spikes, 10);
    report_number(report, "last_spike", last_spike, 10);
}

static void report_means(Report *report, const History *history) {
    const size_t first = first_thermalised(history);
    const Estimate plaquette = estimate(history, "plaquette", first, NULL);
    report_number(report, "after_thermalising", (double)(history->rows - first), 10);
    report_estimate(report, "plaquette", plaquette.mean, plaquette.error);
    report_number(report, "plaquette_tau_int", plaquette.tau, 3);
    if (history_column(history, "steps")) // the heatbath has none, and no accept step
        report_accept_step(report, history, first);
}

bool health_report(const Comm *comm, const char *directory, Report *report, Error *error) {
    RunState state;
    History history = {0};
    char *path = text_format("%s/history.h5", directory);
    const bool ok = run_directory_get_state(comm, directory, &state, error) &&
                    (!run_directory_has(&(RunDirectory){comm}, path) ||
                     history_load(&history, comm, path, error));
    if (ok) {
        report_text(report, "directory", directory);
        report_text(report, "state", state.word);
        if (state.is_locked >= 0)
            report_flag(report, "job_alive", state.is_locked);
        report_progress(report, &history);
        report_means(report, &history);
        report_end(report);
    }
    history_destroy(&history);
    free(path);
    return ok;
}
