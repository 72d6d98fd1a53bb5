// Constants that host and kernels share.
#pragma once

enum {
    TILE = 32,        // sites that are interleaved in memory; see access.cl
    GROUP = 128,      // work-items in a group that sums
    MAX_COLUMNS = 16, // right-hand sides in one field
};

// A real number for each column of a field.
typedef struct {
    double of[MAX_COLUMNS];
} PerColumn;
