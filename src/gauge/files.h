// Gauge fields to and from files. All calls are collective, and fail with STATUS_FILE.
#pragma once

#include "formats/ahead.h"
#include "gauge/action.h"
#include "io/writer.h"

// Observables of the links as a file stores them.
typedef struct {
    Loops loops;
    bool wants_polyakov; // set by the caller
    double complex polyakov;
} StoredLoops;

// Puts them as root attributes, with the gauge field's boundary in time.
void stored_loops_put(const StoredLoops *stored, const Gauge *gauge, Writer *file);

// Loads a file that has the gauge field's extents, boundary and colours, if gauge_file_judge
// accepts it. Links that miss the group by more than rounding are projected after `stored` is
// measured. It takes over `ahead`, which may be NULL.
bool gauge_load(Gauge *gauge, const char *path, const GaugeHeader *header, ReadAhead *ahead,
                StoredLoops *stored, Log *log, Error *error);

// Fills the lattice with copies of a file whose extents divide its own. Each rank reads all of it.
bool gauge_load_tiled(Gauge *gauge, const char *path, const GaugeOptions *options, Log *log,
                      Error *error);

// Fills in the record's loops.
bool gauge_save(Gauge *gauge, Target target, GaugeRecord record, Error *error);

// The links, as a writer takes them.
Sites gauge_as_sites(const Gauge *gauge);
