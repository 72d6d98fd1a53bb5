// What a file gauge.<number>.h5 holds. All but the check is collective.
#pragma once

#include "gauge/files.h"
#include "gauge/flow.h"
#include "gauge/smearing.h"
#include "io/writer.h"

#define OBSERVABLES_FORMAT "lqcd gauge observables"

typedef struct {
    int size[2]; // zeros for half the extents
    LinkSmearing smearing;
    int given;
} WilsonLoopSettings;

extern const Key WILSON_LOOP_KEYS[];

typedef struct {
    FlowSettings flow;
    WilsonLoopSettings wilson_loops;
    PathList paths;
} ObservableSettings;

typedef struct {
    StoredLoops stored; // set by the caller
    Flow flow;
    int loop_size[2];
    double *wilson_loops;
    PathList paths;
    double path_loops[MAX_PATHS]; // means of Re tr / N
    int path_images[MAX_PATHS];   // the loops of a site that each stands for
} Observables;

// Checks the input's group `wilson_loops` against the extents of `file`.
bool observables_check(const ObservableSettings *settings, const int size[4], const char *file,
                       const Input *input, Error *error);

// Roughly, the bytes of their file.
double observables_bytes(const ObservableSettings *settings, const int size[4]);

// Fills in what the settings ask for. Fails with STATUS_PAUSED or STATUS_NUMERICAL.
bool observables_measure(Observables *observables, Gauge *gauge, const ObservableSettings *settings,
                         Error *error);

// Asks for all the memory that this would.
void observables_rehearse(Gauge *gauge, const ObservableSettings *settings);

// Logs where the flow ended, if there is one, after a label.
void observables_log(const Observables *observables, Log *log, const char *label);

void observables_put(const Observables *observables, Writer *file);

// Follows observables_measure, even a failed one.
void observables_destroy(Observables *observables);
