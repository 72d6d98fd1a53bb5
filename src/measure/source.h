// The sources of an input, and where they lie on a configuration. Nothing here needs a device.
#pragma once

#include "config/input.h"
#include "field/random.h"
#include "measure/measurement.h"

enum { MAX_SOURCES = 4096 };

typedef enum {
    SOURCE_POINT,
    SOURCE_GAUSSIAN,
    SOURCE_WALL,
    SOURCE_Z2,
    SOURCE_Z4,
    SOURCE_FILE,
    SOURCE_MOMENTUM,
    SOURCE_TYPES
} SourceType;

extern const char *const SOURCE_NAMES[];

static inline bool source_is_noise(SourceType type) {
    return type == SOURCE_Z2 || type == SOURCE_Z4;
}

static inline bool source_fills_slice(SourceType type) {
    return type == SOURCE_WALL || source_is_noise(type);
}

// An entry of the list `sources`, which stands for `count` of them.
typedef struct {
    SourceType type;
    int position[4], count, momentum[4];
    bool random;
    const char *file;
} SourceSettings;

// The help of the second offers only points, walls and noise.
extern const Key SOURCE_KEYS[], ONLINE_SOURCE_KEYS[];

typedef struct {
    SourceSettings *entries; // first, so that the list's place is theirs
    int entry_count;
    // sources_resolve sets these. A Gaussian source counts once for each width.
    int count, widths;
} SourceList;

// The table entry of a key `sources` whose member is a SourceList.
#define SOURCES_KEY(Struct, member)                                                   \
    NAMED_KEY("sources", Struct, member, KEY_GROUP),                                  \
        .count_offset = offsetof(Struct, member) + offsetof(SourceList, entry_count), \
        .capacity = MAX_SOURCES, .group_size = sizeof(SourceSettings)

// Checks the list at `path` in an input by itself, and then against a lattice.
bool sources_resolve(SourceList *list, int widths, const char *path, const Input *input,
                     Error *error);
bool sources_fit(const SourceList *list, const char *path, const Subject *subject,
                 const Input *input, Error *error);

// Records a fault of one entry's key, and returns false.
bool source_refuse(const char *path, int entry, const char *key, const char *cause,
                   const Input *input, Error *error);

typedef struct {
    SourceType type;
    int position[4];
    RandomStream noise;
    const char *file;    // as the input has it
    const int *momentum; // of that type
    int width;           // its index
} Source;

// The source with this index. The stream's trajectory is the configuration's number. On an open
// lattice no time is like another, so all sources of an entry keep its time.
Source source_at(const SourceList *list, int index, const Lattice *lattice, RandomStream stream);

// The first index from `first` on that has this type, or else the count.
int source_of_type(const SourceList *list, SourceType type, int first);

// How many of this type have an index below `end`.
int sources_before(const SourceList *list, SourceType type, int end);
