// The set of gauge files that a job works through.
#pragma once

#include "base/log.h"
#include "config/input.h"
#include "io/gauge_file.h"

enum { MAX_PATTERNS = 100000 };

typedef struct {
    char *path;
    GaugeHeader header;
    int64_t number; // in the names of its results
} Configuration;

typedef struct {
    Configuration *items;
    int count;
    int unreadable; // files that are not among the items
} Configurations;

// Collective. Expands the key `configurations`, and reads every header. Files that are missing or
// unreadable are logged and counted. Fails with STATUS_INPUT if two files have one number.
bool configurations_find(Configurations *found, const Comm *comm, const char *const *patterns,
                         int pattern_count, const Input *input, Log *log, Error *error);

// Accepts a zeroed struct, and one that configurations_find failed on.
void configurations_destroy(Configurations *configurations);
