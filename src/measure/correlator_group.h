// Private to src/measure: the arrays and attributes of one correlator's group in a file. All calls
// that put something are collective.
#pragma once

#include "measure/correlators.h"

// The file, while it takes the sources of one type and width.
typedef struct {
    const Correlators *correlators;
    Writer *file;
    int next[4]; // the number of the next meson, baryon, three-point function and midpoint
    SourceType type;
    int width;
    int sources[MAX_SOURCES], source_count;
} Output;

// Whether a quark's solves were precise enough at this time, for all those sources.
bool output_is_reliable(const Output *output, int quark, int t);

// This makes the group. `values` are those of the source 0, and the next lie `stride` further on.
void group_put_values(const Output *output, const double complex *values, size_t stride,
                      const char *group);
void group_put_reliable(const Output *output, Pair pair, const char *group);

// A baryon's `place` counts both parities.
void group_put_meson_labels(const Output *output, Meson meson, Pair pair, const char *group);
void group_put_baryon_labels(const Output *output, int place, Pair pair, const char *group);
void group_put_smearing(const Output *output, Sink sink, const char *group);
void group_put_momentum(Writer *file, const char *group, const char *name, const int n[3]);
void group_put_flavours(Writer *file, const char *group, FlavourBlock flavours);
