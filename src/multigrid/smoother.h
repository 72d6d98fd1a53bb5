// Richardson iterations, x += w (b - M x), whose steps w are the inverse roots of a polynomial in
// M. All calls are collective.
#pragma once

#include <complex.h>

#include "solver/operator.h"

typedef struct {
    float complex step; // it takes turns with its conjugate; real on coarse levels
    float radius;       // of the spectrum, if roots along its rim do better than that; else 0
} Smoother;

// For an operator whose smoothed fields have these bits, from noise in 32 bit.
Smoother smoother_fit(const Operator *m, const Field *noise, int bits, bool is_coarse);

// These swap x with a field like it. The first has b = 0, and leaves the lowest modes.
void smoother_filter(Smoother smoother, const Operator *m, Field *x, int steps);
void smoother_apply(Smoother smoother, const Operator *m, Field *x, const Field *b, int steps);
