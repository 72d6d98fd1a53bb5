// What all commands share.
#pragma once

#include "base/log.h"
#include "comm/comm.h"
#include "config/input.h"
#include "lattice/lattice.h"

// Flags for what a command takes.
enum { TAKES_FILE = 1, TAKES_SET = 2, TAKES_DRY_RUN = 4, TAKES_JSON = 8 };

typedef struct {
    const char *file;
    const char **overrides;
    int override_count;
    bool help, dry_run, json;
} Arguments;

typedef struct {
    const Comm *comm;
    Log log;
    Arguments arguments;
    Input *input; // the file with the overrides; empty for a command that takes no file
} Invocation;

typedef struct {
    const char *name, *summary;
    unsigned takes;
    const Key *keys;                                   // NULL if it has no settings
    bool (*run)(Invocation *invocation, Error *error); // collective
} Command;

extern const Command HMC_COMMAND, HEATBATH_COMMAND, INVERT_COMMAND, DEVICES_COMMAND,
    SELFTEST_COMMAND, BENCH_COMMAND;

// Parses the words after the program's name, of which the first is the command's.
// The caller frees `overrides`, also after a failure.
bool arguments_parse(Arguments *arguments, const Command *command, int count, char **words,
                     Error *error);

void command_print_help(const Command *command, FILE *stream);

// Collective. Reads the input file on the root, parses it everywhere, and applies the overrides.
bool invocation_load_input(Invocation *invocation, Error *error);

// Divides the input's lattice among the ranks.
bool invocation_plan(const Invocation *invocation, const LatticeSettings *settings,
                     Lattice *lattice, Error *error);

// Logs the extents and the process grid.
void invocation_log_lattice(Invocation *invocation, const Lattice *lattice);
