// The input files of `lqcd hmc` and `lqcd heatbath`.
#pragma once

#include "device/catalogue.h"
#include "hmc/levels.h"
#include "measure/measurements.h"
#include "tuner/choice.h"

typedef enum { ALGORITHM_HMC, ALGORITHM_HEATBATH } Algorithm;

// The group `hmc` or `heatbath`. A sweep counts as a trajectory.
typedef struct {
    int trajectories, thermalise;
    const char *start;
    bool tile;
    int64_t seed, replica;
    double walltime;

    double length;
    int steps, integrator; // reading turns these two into `levels`, unless it tunes
    LevelSettings *levels;
    int level_count;
    int reversibility_every;
    bool tune;

    int overrelax;
} ChainSettings;

typedef struct {
    const char *directory;
    int save_every, checkpoint_every;
} RunOutput;

typedef struct {
    Algorithm algorithm;
    LatticeSettings lattice;
    DeviceSettings device;
    ActionSettings action;
    ChainSettings chain;
    Measurements online;
    RunOutput output;
    Integrator integrator; // derived from `chain`
    GivenKeys given;       // for a run that tunes
    bool start_unverified; // from the command line
} RunSettings;

// With MEASUREMENT_KEYS. Settings that were read have the whole table in `online.keys`.
extern const Key HMC_RUN_KEYS[], HEATBATH_RUN_KEYS[];

static inline Subject run_subject(const RunSettings *settings) {
    return (Subject){.name = "the lattice",
                     .size = settings->lattice.size,
                     .colours = settings->action.gauge.colours,
                     .is_open = settings->lattice.time_boundary == TIME_OPEN};
}

// Reads, checks and completes the settings. Their strings and lists live as long as the input.
bool run_settings_read(RunSettings *settings, Algorithm algorithm, Input *input, Error *error);

// As an input that reads back to the same run. The caller frees it.
char *run_settings_format(const RunSettings *settings);

// Checks that `settings` simulate the same physics as the settings text stored with a run.
// Fails with STATUS_INPUT and the difference.
bool run_settings_match(const RunSettings *settings, const char *stored, Error *error);
