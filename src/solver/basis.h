// A 32-bit field against many others at once, column by column. All calls are collective.
#pragma once

#include <complex.h>

#include "field/field.h"

enum { MAX_BASIS = 32 };

typedef struct {
    double complex of[MAX_BASIS][MAX_COLUMNS];
} PerBasis;

// overlaps[j] = basis[j]^+ w
void basis_overlaps(const Field *w, const Field *basis, int count, PerBasis *overlaps);

// keep y + sum_j weights[j] basis[j], for a basis in 32 or 16 bit. y may be NULL for 0.
typedef struct {
    PerColumn keep;
    const Field *y, *basis;
    int count;
    const PerBasis *weights;
} Combination;

// Stores it in another field, in 32 or 16 bit. Gives its squared norm unless `norm2` is NULL, which
// spares the host a wait.
void basis_combine(Field *out, Combination sum, PerColumn *norm2);
