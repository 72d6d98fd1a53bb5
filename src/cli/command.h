// What all commands share.
#pragma once

#include "base/log.h"
#include "campaign/configurations.h"
#include "comm/comm.h"
#include "config/input.h"
#include "field/footprint.h"
#include "measure/measurements.h"

// Flags for what a command takes.
enum {
    TAKES_INPUT = 1 << 0, // its operand is an input file
    TAKES_SET = 1 << 1,
    TAKES_DRY_RUN = 1 << 2,
    TAKES_JSON = 1 << 3,
    TAKES_PART = 1 << 4,
    TAKES_NO_VERIFY = 1 << 5,
    TAKES_EXTENTS = 1 << 6,
    TAKES_FORCE = 1 << 7,
    TAKES_SIGNALS = 1 << 8, // it pauses on them
    TAKES_PROFILE = 1 << 9,
    TAKES_FORMAT = 1 << 10, // and the labels of the file that it writes
    TAKES_AS_A_JOB =
        TAKES_PROFILE | TAKES_INPUT | TAKES_SET | TAKES_DRY_RUN | TAKES_NO_VERIFY | TAKES_SIGNALS,
};

typedef struct {
    char **operands;
    const char **overrides;
    int operand_count, override_count;
    bool help, dry_run, json, force, profile;
    int ranks; // 0 unless given
    Part part;
    GaugeOptions gauge;
    const char *format, *label, *lfn; // NULL unless given
} Arguments;

typedef struct {
    const Comm *comm;
    Log log;
    double started; // by clock_seconds
    const CommandKeys *commands;
    Arguments arguments;
    Input *input; // the file with the overrides; empty for a command that takes no file
} Invocation;

typedef struct {
    const char *usage; // a word for each, and "..." after one that may be repeated
    const char *noun;  // for a message that they are missing
} Operands;

#define INPUT_OPERAND \
    { "FILE", "input file" }

typedef struct {
    const char *name, *summary;
    unsigned takes;
    const Key *keys;                                   // NULL if it has no settings
    unsigned use;                                      // for measurements_keys
    bool (*run)(Invocation *invocation, Error *error); // collective
    Operands operands;                                 // zeroed if it has none
} Command;

extern const Command HMC_COMMAND, HEATBATH_COMMAND, INVERT_COMMAND, MEASURE_COMMAND, STATUS_COMMAND,
    INFO_COMMAND, CONVERT_COMMAND, DEVICES_COMMAND, SELFTEST_COMMAND, BENCH_COMMAND;

// Parses the words after the program's name, of which the first is the command's.
// The caller frees `overrides`, also after a failure.
bool arguments_parse(Arguments *arguments, const Command *command, int count, char **words,
                     Error *error);

void command_print_help(const Command *command, FILE *stream);

// Collective. Reads an input file on the root, parses it everywhere, and applies the overrides.
// Without a path, the input holds just those.
bool invocation_load_input(Invocation *invocation, const char *path, Error *error);

// Divides a lattice among the ranks. A dry run on one rank plans for those of --ranks, else for
// those of the input's grid, else for the fewest that can hold the lattice.
bool invocation_plan(const Invocation *invocation, const LatticeSettings *settings,
                     Lattice *lattice, Error *error);

// Logs the extents and the process grid.
void invocation_log_lattice(Invocation *invocation, const Lattice *lattice);

// Collective. These open a device, or give NULL, and close it with the profile that was asked for.
Device *invocation_open_device(Invocation *invocation, const DeviceSettings *settings,
                               Error *error);

// Collective. Checks that some work fits on the device, as footprint_check does, and builds its
// kernels.
bool invocation_prepare(Device *device, const Lattice *lattice, Work work, Error *error);
void invocation_close_device(Invocation *invocation, Device *device);

// Collective. Logs the device memory that some work will take. Fails as the job would if
// device.memory is too little, and gives notice if a typical GPU's is.
bool invocation_foresee_memory(Invocation *invocation, const DeviceSettings *settings,
                               const Lattice *lattice, Work work, Error *error);
