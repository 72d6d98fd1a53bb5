// How a run is doing, from its directory alone. It is safe while a job runs there.
#pragma once

#include "base/report.h"
#include "base/statistics.h"
#include "run/directory.h"

// Means are over the trajectories after the last thermalising one. What is unknown is NaN.
typedef struct {
    RunState state;
    char *last_error;                 // of a run that has failed; may be NULL
    char *holes;                      // in the history; the same
    int64_t last_saved, newest_state; // by the history, and in the directory
    double done, total, seconds_each, thermalised;
    Estimate plaquette;
    double drift;       // of the plaquette, in standard deviations
    bool was_unsettled; // the plaquette, when thermalising ended
    bool has_accept_step;
    double acceptance, recent_acceptance;
    double predicted_acceptance;  // by a tuner
    Estimate expected_acceptance; // from the dH of the recent trajectories with that prediction
    double predicted_rows;        // their number
    Estimate weight;              // exp(-dH)
    double largest_dH, spikes, last_spike;
    double negative_signs; // trajectories after which a determinant was negative
} Health;

// Not collective. Changes nothing. Fails with STATUS_FILE, before it reports anything.
bool health_report(const char *directory, Report *report, Error *error);

// A sentence on each line for all that is wrong; NULL if nothing is. The caller frees it.
char *health_faults(const Health *health);
