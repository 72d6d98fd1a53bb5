// Landau or Coulomb gauge for all the measurements that follow.
#include "base/clock.h"
#include "measure/measurement.h"

static const Key KEYS[] = {
    {MEASUREMENT_GROUP("gauge_fixing", FixingSettings), .members = FIXING_KEYS,
     .help = "fixes the links before all else; none if absent"},
    {0},
};

static bool measure(Task *task, Error *error) {
    const double started = clock_seconds();
    FixedGauge *fixed = task->fixed;
    if (!gauge_fix(task->gauge, task->settings, fixed, error))
        return false;
    task_log(task, "gauge fixing",
             ": %s functional %.10f, divergence %.1e, after %d sweeps, %.3f s", fixed->name,
             fixed->functional, fixed->divergence, fixed->iterations, clock_seconds() - started);
    return true;
}

const Measurement GAUGE_FIXING = {
    .uses = IN_MEASURE | IN_INVERT,
    .keys = KEYS,
    .settings_size = sizeof(FixingSettings),
    .measure = measure,
};
