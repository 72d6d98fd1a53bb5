// What host and kernels share about storage.
#pragma once

enum {
    TILE = 32,                  // sites that are interleaved in memory; see access.cl
    GROUP = 128,                // work-items in a group that sums
    MAX_COLUMNS = 16,           // right-hand sides in one field
    MAX_NARROW_COMPONENTS = 18, // of a field in 32 or 16 bit
};

// The 32-bit units of one site and column.
static inline int site_units(int bits, int components, int bounded) {
    if (bits == 32)
        return bounded ? components / 2 * 3 : (components + 1) / 2 * 4;
    return bits == 64 ? 4 * components : components + !bounded;
}

// A real number for each column of a field.
typedef struct {
    double of[MAX_COLUMNS];
} PerColumn;
