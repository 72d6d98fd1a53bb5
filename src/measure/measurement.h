// One measurement on a gauge field. Each has a file of its own and a line in
// src/measure/registry.c, through which `invert`, `measure` and a run's online measurements find
// it.
#pragma once

#include "base/log.h"
#include "fermion/quark.h"
#include "gauge/fixing.h"
#include "solver/solver.h"

// The commands that offer a measurement. The last two do so online, with a key `every` in its
// group.
enum { IN_MEASURE = 1, IN_INVERT = 2, IN_HMC = 4, IN_HEATBATH = 8, ONLINE = IN_HMC | IN_HEATBATH };

// Results of this kind are <name>.<number><suffix>.h5, with this `format` attribute.
typedef struct {
    const char *name, *format;
} ResultKind;

extern const ResultKind GAUGE_RESULT, CORRELATOR_RESULT;

// Those of the input: valence quarks, or a run's sea quarks.
typedef struct {
    QuarkSettings *items;
    int count;
    double boundary[4];
    SolverSettings solver; // a run's, or that of a measurement with a key `solver`; else zeroed
} Quarks;

// A quark's own phases, or else the common ones.
static inline const double *boundary_of(const Quarks *quarks, int quark) {
    return quark_boundary(&quarks->items[quark], quarks->boundary);
}

// Its index, or -1. Case does not matter.
int quark_named(const Quarks *quarks, const char *name);

// The most spin components that any of them has.
int most_spins(const Quarks *quarks);

// The configurations that are to be measured, as far as a header tells.
typedef struct {
    const char *name; // for messages
    const int *size;
    int colours;
    bool is_open;
    bool is_foreign;        // it does not state the run that made it
    const Lattice *lattice; // NULL for a run
    const Quarks *quarks;   // those of the input; the registry fills them in
} Subject;

typedef struct Hadrons Hadrons;

// A measurement on one configuration.
typedef struct {
    const void *settings; // the measurement's own
    Gauge *gauge;         // only gauge fixing may change its links
    FixedGauge *fixed;    // what that has done; NULL in a run
    const Quarks *quarks;
    RandomStream stream; // of the configuration's number, and in a run of its seed and replica
    int batch;           // in a run, the columns that there is room to solve at once
    Log *log;

    // The rest belongs to the command.
    const char *indent, *occasion; // around the label of a line of the log
    void *context;
    Writer *(*begin_file)(void *context); // NULL in a rehearsal
    Writer *file;                         // once it is begun
    // If set, it takes the place of a plain loop over the propagators, and saves work in between.
    bool (*solve_propagators)(void *context, Hadrons *hadrons, Error *error);
} Task;

// Collective. The configuration's result file, which the command publishes. It is begun on the
// first call, so ask for it after this measurement's long work. In a rehearsal it is NULL, which
// writer_put_* accept.
Writer *task_file(Task *task);

// Logs the label, in a run " of trajectory <number>", and directly after that the text.
PRINTF_LIKE(3) void task_log(const Task *task, const char *label, const char *format, ...);

// Only the first three members and `measure` must be there.
typedef struct {
    unsigned uses;
    // Its keys, outside all groups, for a struct of this size. It is wanted if the input has the
    // first, which is a list or an optional group. Online it must be a MEASUREMENT_GROUP.
    const Key *keys;
    size_t settings_size;
    const ResultKind *online_result; // GAUGE_RESULT if NULL; a campaign has one file for all
    bool uses_quarks;                // so its halos must serve their links
    bool solves;                     // it wants a task's `batch`

    // Checks the settings, and fills in their defaults. It is called only if they are wanted.
    bool (*resolve)(void *settings, const Quarks *quarks, Input *input, Error *error);
    // Checks them against some extents and colours.
    bool (*check)(const void *settings, const Subject *subject, const Input *input, Error *error);
    // The depth of its stencils, if that may exceed 2.
    int (*reach)(const void *settings);
    // Roughly, what it adds to a file.
    double (*bytes)(const void *settings, const Subject *subject);

    // Collective. Computes, and puts the results. Fails with STATUS_PAUSED, STATUS_NUMERICAL or
    // STATUS_FILE.
    bool (*measure)(Task *task, Error *error);
    // Collective. Asks a stand-in device for all the memory that this would. By default `measure`
    // itself is run there, where all that it reads back is zero.
    void (*rehearse)(Task *task);
} Measurement;

// Opens the entry of an optional group that is a measurement's whole struct. That has an `int
// given`.
#define MEASUREMENT_GROUP(key_name, Struct)                                   \
    .name = (key_name), .type = KEY_GROUP, .optional = true, .physics = true, \
    .count_offset = offsetof(Struct, given)
