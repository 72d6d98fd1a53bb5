// Gauge fields to and from files. Both calls are collective, and fail with STATUS_FILE.
#pragma once

#include "gauge/action.h"
#include "io/gauge_file.h"

// Loads a file that has the gauge field's extents, and gives the loops of the links as stored.
// Links that miss the group by more than 64-bit rounding are then projected, with a notice; those
// that miss it by more than 32-bit rounding could explain are refused.
bool gauge_load(Gauge *gauge, const char *path, const GaugeHeader *header, Loops *stored, Log *log,
                Error *error);

// Fills in the record's colours and loops.
bool gauge_save(Gauge *gauge, const char *path, GaugeRecord record, Error *error);
