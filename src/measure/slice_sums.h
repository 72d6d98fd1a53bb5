// Sums of 64-bit quark fields over each time slice, at global times. All calls but the first are
// collective, and the caller frees what they give.
#pragma once

#include "dslash/spinor.h"
#include "measure/gamma.h"

// exp(i pi turns . (x + offset)) at the local point x. It is constant in time.
typedef struct {
    double turns[4];
    int offset[4];
} Wave;

// That of a field with these boundary phases and n further units of momentum, which is 1 at
// `position`.
Wave wave_of(const Lattice *lattice, const int n[3], const double boundary[4],
             const int position[4]);

#define ARG_WAVE(wave) ARG_VALUE((wave).turns), ARG_VALUE((wave).offset)

// The sums of psi over the wave, as [t][column][spin][colour].
double complex *wave_amplitudes(const Spinor *psi, Wave wave);

// Keeps only the part of psi that is this wave.
void project_on_wave(Spinor *psi, Wave wave);

typedef enum { ALL_COLUMN_PAIRS, EQUAL_COLUMNS } ColumnPairs;

// x^+ y, summed over the colours, as [t][column of x][column of y][spin of x][spin of y]. With
// equal columns there is one axis for both.
double complex *spin_overlaps(const Spinor *x, const Spinor *y, int spins, ColumnPairs pairs);

// Not collective. x^+ m y, from the 4 by 4 overlaps whose rows lie `stride` apart.
double complex spin_sandwich(const double complex *overlaps, int stride, SpinMatrix m);
