// Random fields. They depend on the stream and the global site, never on the process grid.
#pragma once

#include "common/philox.h"
#include "field/field.h"

// What a stream is drawn for. Runs continue across releases, so these values never change.
typedef enum {
    RANDOM_HOT_START = 1,
    RANDOM_MOMENTA = 2,
    RANDOM_ACCEPT = 3,
    RANDOM_PSEUDOFERMION = 4,
    RANDOM_BENCH = 5,
    RANDOM_HEATBATH = 6,
    RANDOM_SPECTRUM = 7,
    RANDOM_SOURCE_POSITION = 8,
    RANDOM_SOURCE_NOISE = 9,
    RANDOM_MULTIGRID = 10,
    RANDOM_REWEIGHTING = 11,
    RANDOM_EIGENVECTOR = 12,
    RANDOM_LOOP_NOISE = 13,
} RandomPurpose;

// The stream with this purpose; `index` tells apart several uses within one trajectory.
static inline RandomStream stream_for(RandomStream stream, RandomPurpose purpose, int index) {
    stream.purpose = (Word)purpose << 32 | (uint32_t)index;
    return stream;
}

// Collective. Draws every real and imaginary part from a normal distribution of mean 0.
void field_gaussian(Field *field, RandomStream stream, double deviation);

// The same for sites that hold so many real numbers, two to a component. A spare half becomes 0.
void field_gaussian_reals(Field *field, RandomStream stream, double deviation, int reals);
