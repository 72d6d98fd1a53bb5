// Paths as host and kernels share them.
#pragma once

#include "common/philox.h"

// A path has four bits for each step, the first in the lowest, and zeros after the last.
typedef Word Path;
enum { STEP_BITS = 4, STEP_MASK = 15, MAX_PATH_STEPS = 16 };

static inline Path path_of_step(int mu, int sign) {
    return 8 + 2 * mu + (sign < 0);
}

// Of the first step.
static inline int path_direction(Path path) {
    return (int)(path >> 1) & 3;
}

static inline int path_sign(Path path) {
    return 1 - 2 * (int)(path & 1);
}

// A step in time has both bits of its direction set.
static inline int path_is_spatial(Path path) {
    return !(path & path >> 1 & 0x2222222222222222UL);
}

typedef struct {
    Path path;
    double weight;
} WeightedPath;
