// The measurements that one input asks for, out of the registry.
#pragma once

#include "measure/registry.h"

enum { MAX_SETTINGS_BYTES = 1024 };

typedef struct {
    _Alignas(max_align_t) char settings[MAX_SETTINGS_BYTES];
    int every; // online; it directly follows the settings
} MeasurementSlot;

typedef struct {
    unsigned use;    // the command, as one of the IN_ values
    const Key *keys; // all that command's, for the struct that this is a member of
    Quarks quarks;   // set by the command
    MeasurementSlot slots[MAX_MEASUREMENTS]; // in the order of the registry
} Measurements;

// In a command's table of keys, this entry stands for the keys of its measurements.
#define MEASUREMENT_KEYS(Struct, member) .name = "", .offset = offsetof(Struct, member)

// Such a table with those keys filled in. The caller frees it.
Key *measurements_keys(const Key *outline, unsigned use);

// As input_read, for such a table and the command's `settings`, of which `set` is the member.
bool measurements_read(Measurements *set, const Key *outline, unsigned use, void *settings,
                       Input *input, Error *error);

// Follows that, once the quarks are resolved.
bool measurements_resolve(Measurements *set, Input *input, Error *error);

// The settings of one that the command offers.
const void *measurements_settings(const Measurements *set, const Measurement *measurement);

// Online, the trajectories between two of its results; 0 if it is not wanted.
int measurements_every(const Measurements *set, const Measurement *measurement);

// These go through all that are wanted; see Measurement.
bool measurements_check(const Measurements *set, const Subject *subject, const Input *input,
                        Error *error);
int measurements_reach(const Measurements *set);
bool measurements_solve(const Measurements *set);

// Collective.
void measurements_rehearse(const Measurements *set, Gauge *gauge, int batch);

// A bit for each of some measurements, by their places in the registry.
typedef uint32_t Chosen;

Chosen measurements_wanted(const Measurements *set);

// Online, those that are due after a trajectory and go into one kind of file.
Chosen measurements_due(const Measurements *set, const ResultKind *result, int64_t trajectory);

// The name of the group of each online measurement that goes into such a file, and then NULL.
const char *measurements_online_group(const ResultKind *result, int index);

// Roughly, the bytes of their files for so many configurations, or trajectories of a run.
double measurements_bytes(const Measurements *set, const Subject *subject, int count);

// Collective. Runs them with a task whose settings and quarks it fills in, and publishes the task's
// file, if that has one. After a failure there is none.
bool measurements_run(const Measurements *set, Chosen chosen, Task task, Error *error);
