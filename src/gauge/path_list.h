// Lists of paths with coefficients, as an input gives them. Each stands for all its images.
#pragma once

#include "config/input.h"
#include "gauge/path.h"

enum { MAX_PATHS = 64 };

typedef struct {
    const int *steps;
    int step_count;
    double coefficient;
} PathSettings;

// As a constant.
#define PATH(factor, ...) \
    { (const int[]){__VA_ARGS__}, sizeof((int[]){__VA_ARGS__}) / sizeof(int), factor }

typedef struct {
    const PathSettings *entries; // first, so that the list's place is theirs
    int count;
} PathList;

extern const Key PATH_KEYS[];

// The table entry of an optional key `paths` whose member is a PathList.
#define PATHS_KEY(Struct, member)                                                        \
    NAMED_KEY("paths", Struct, member, KEY_GROUP),                                       \
        .count_offset = offsetof(Struct, member) + offsetof(PathList, count),            \
        .capacity = MAX_PATHS, .members = PATH_KEYS, .group_size = sizeof(PathSettings), \
        .optional = true, .physics = true

static inline Path path_at(PathList list, int index) {
    return path_from_steps(list.entries[index].steps, list.entries[index].step_count);
}

// How many sites its end is from its start.
int path_distance(Path path);

// Whether any of them ends so many sites from its start.
bool paths_span(PathList list, int distance);

typedef enum {
    PATHS_CLOSED,
    PATHS_SPATIAL_LINKS, // in place of a link, within its time slice
    PATHS_QUARK_LINKS,   // in place of one link, or of three in a row
} PathUse;

// Checks the list at `key` in an input, which may lack it.
bool paths_check(PathList list, PathUse use, const char *key, const Input *input, Error *error);

// Of all their images.
Reach paths_reach(PathList list);
