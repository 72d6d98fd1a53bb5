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

// The keys that say which files are meant.
typedef struct {
    const char **patterns;
    int pattern_count;
    const char *ensemble; // for files that do not state theirs; may be NULL
    int64_t *replicas;    // the same, one for each pattern
    int replica_count;
} FileList;

typedef struct {
    FileList list;
    const char *directory; // of the results
    Part part;
    GaugeOptions options;
} Selection;

typedef struct {
    char *path;
    GaugeHeader header;     // with all that is known of its lineage
    char *couplings;        // of its ensemble; may be NULL
    int place;              // in the whole list
    int64_t number;         // in the names of its results
    char folder[64];        // of its results, as "/replica1.seed7"; empty if they have none
    bool is_among_replicas; // several chains of the list share numbers
    char stamp[72];         // tells its links from others
    int64_t date;           // of its last change, in nanoseconds
    bool needs_crc;         // the stamp misses some changes, such as a gauge transformation

    // These are left for the caller. The last two are known only on the root.
    Lattice lattice;
    int64_t crc;        // of the whole file; -1 until it is needed
    char *source_stamp; // changes when its source files do; may be NULL
} Configuration;

typedef struct {
    Configuration *items;
    int count;
    int unreadable; // files of the selection's part that are not among the items
} Configurations;

// Collective. Expands the key `configurations`, and reads every header. Files that are missing or
// unreadable are logged and counted. Fails with STATUS_INPUT if two files have one number and are
// not of different replicas.
bool configurations_find(Configurations *found, const Comm *comm, const Selection *selection,
                         const Input *input, Log *log, Error *error);

void configurations_keep_part(Configurations *found, Part part);

// Not collective. Makes its `crc` known, if it needs one.
bool configuration_read_crc(Configuration *item, Error *error);

// Accepts a zeroed struct, and one that configurations_find failed on.
void configurations_destroy(Configurations *configurations);
