// The input file of `lqcd hmc`.
#pragma once

#include "device/catalogue.h"
#include "hmc/levels.h"

typedef struct {
    int trajectories, thermalise;
    double length;
    int steps, integrator; // reading turns these two into `levels`
    LevelSettings *levels;
    int level_count;
    const char *start;
    int64_t seed, replica;
} HmcSettings;

typedef struct {
    const char *directory;
    int save_every;
} RunOutput;

typedef struct {
    LatticeSettings lattice;
    DeviceSettings device;
    ActionSettings action;
    HmcSettings hmc;
    RunOutput output;
    Integrator integrator; // derived from `hmc`
} RunSettings;

extern const Key RUN_KEYS[];

// Reads, checks and completes the settings. Their strings and lists live as long as the input.
bool run_settings_read(RunSettings *settings, Input *input, Error *error);

// Checks that `settings` simulate the same physics as the settings text stored with a run.
// Fails with STATUS_INPUT and the difference, or with STATUS_FILE if the text is no valid input.
bool run_settings_match(const RunSettings *settings, const char *stored, Error *error);
