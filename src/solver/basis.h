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

// y = keep y + sum_j weights[j] basis[j], for a basis in 32 or 16 bit and a count of at least 1.
// Where `keep` is 0, y need not be initialised. Returns |y|^2.
PerColumn basis_combine(Field *y, PerColumn keep, const Field *basis, int count,
                        const PerBasis *weights);
