// The set of gauge files that a job works through.
#pragma once

#include "base/log.h"
#include "config/input.h"
#include "formats/gauge_file.h"

enum { MAX_PATTERNS = 100000, MAX_PARTS = 1000000 };

// One of `count` jobs that share a list. It takes the places that are `index` modulo `count`.
typedef struct {
    int index, count;
} Part;

typedef struct {
    const char *const *patterns;
    int pattern_count;
    Part part;
    GaugeOptions options;
} Selection;

typedef struct {
    char *path;
    GaugeHeader header;
    int place;       // in the whole list
    int64_t number;  // in the names of its results
    char stamp[72];  // changes when the links do
    Lattice lattice; // left for the caller to plan
} Configuration;

typedef struct {
    Configuration *items;
    int count;
    int unreadable; // files that are not among the items
} Configurations;

// Collective. Expands the key `configurations`, reads every header, and keeps the part's files.
// Those that are missing or unreadable are logged and counted. Fails with STATUS_INPUT if two files
// of the whole list have one number.
bool configurations_find(Configurations *found, const Comm *comm, const Selection *selection,
                         const Input *input, Log *log, Error *error);

// Accepts a zeroed struct, and one that configurations_find failed on.
void configurations_destroy(Configurations *configurations);
