// What host and kernels share about storage.
#pragma once

enum {
    TILE = 32,        // sites that are interleaved in memory; see access.cl
    GROUP = 128,      // work-items in a group that sums
    MAX_COLUMNS = 16, // right-hand sides in one field
    MAX_COLOURS = 8,
};

// The rows of a group element that are stored where it is compressed.
#define LINK_ROWS(colours) ((colours) <= 3 ? (colours)-1 : (colours))

// The 32-bit units of one site and column. Floats fill whole words, but for a colour vector of
// SU(3), which would grow by a third.
static inline int site_units(int bits, int components, int bounded) {
    if (bits == 32)
        return components == 3 ? 6 : (components + 1) / 2 * (bounded ? 3 : 4);
    return bits == 64 ? 4 * components : components + !bounded;
}

// A real number for each column of a field.
typedef struct {
    double of[MAX_COLUMNS];
} PerColumn;
