// A run's life cycle, for `lqcd hmc` and `lqcd heatbath`.
#pragma once

#include "base/log.h"
#include "io/provenance.h"
#include "run/settings.h"

typedef struct {
    const RunSettings *settings;
    const Input *input;
    const Provenance *provenance;
    Domain *domain;
    Log *log;
    double started; // by clock_seconds
} RunJob;

// Collective. Starts the run, or continues it from its newest checkpoint, up to its total
// or until the job must pause.
bool run_to_total(const RunJob *job, Error *error);
