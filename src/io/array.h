// What describes the contents of an HDF5 file.
#pragma once

#include <stddef.h>

// Raised only when files change so that an earlier release would misread them.
enum { FORMAT_VERSION = 1, MAX_AXES = 10 };

#define HDF5_MAGIC "\x89HDF"

// The root attribute that holds SciDAC's checksum of a file's field.
#define FIELD_CHECKSUM "scidac_checksum"

typedef enum {
    VALUE_FLAG,    // int8_t, 0 or 1
    VALUE_INT,     // int
    VALUE_LONG,    // int64_t
    VALUE_WORD,    // uint32_t
    VALUE_REAL,    // double
    VALUE_COMPLEX, // double complex
} ValueType;

typedef struct {
    const char *name;
    size_t extent;
} Axis;

// Axes run from the slowest to the fastest, and end at the first without a name.
typedef struct {
    ValueType type;
    Axis axes[MAX_AXES];
} Shape;

static inline int shape_rank(const Shape *shape) {
    int rank = 0;
    while (rank < MAX_AXES && shape->axes[rank].name)
        rank++;
    return rank;
}

// Roughly, the bytes of a file without a field, and of one with these complex numbers on each site.
enum { SMALL_FILE_BYTES = 8192 };

static inline double field_file_bytes(const int size[4], int components) {
    return SMALL_FILE_BYTES + 16.0 * components * size[0] * size[1] * size[2] * size[3];
}
