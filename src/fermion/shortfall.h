// Private to src/fermion: the time slices on which a solution misses the slice tolerance.
#pragma once

#include <math.h>

#include "dslash/spinor.h"
#include "solver/solver.h"

// Zero if the numerator is, and infinite in place of a NaN.
static inline double ratio_of_norms(double numerator2, double denominator2) {
    const double ratio = numerator2 == 0 ? 0 : sqrt(numerator2 / denominator2);
    return isnan(ratio) ? INFINITY : ratio;
}

// Those on which |r| > tolerance |x|. It starts zeroed.
typedef struct {
    int times;
    uint32_t *columns; // a bit for each, at each time
    PerColumn allowed; // the least |r| that one of them needs
    PerColumn norm2;   // of r on all of them
} Shortfall;

// Collective. Finds them anew, and reports the largest |r| / |x| of each column.
void shortfall_find(Shortfall *shortfall, const Spinor *r, const Spinor *x,
                    const SolverSettings *settings, SolveReport *report);

// Marks those that were last found in the report, and frees them.
void shortfall_conclude(Shortfall *shortfall, SolveReport *report);
