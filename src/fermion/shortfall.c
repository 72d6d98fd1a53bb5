#include "fermion/shortfall.h"

#include <stdlib.h>

#include "base/memory.h"

void shortfall_find(Shortfall *shortfall, const Spinor *r, const Spinor *x,
                    const SolverSettings *settings, SolveReport *report) {
    const double tolerance = solver_slice_tolerance(settings);
    const Field *odd = &x->parity[ODD];
    const int times = odd->domain->lattice.size[3];
    PerColumn *r2 = spinor_slice_norms(r), *x2 = spinor_slice_norms(x);
    PerColumn *largest = &report->slice_residual;
    shortfall->times = times;
    shortfall->columns = reallocate(shortfall->columns, (size_t)times, sizeof(uint32_t));
    shortfall->allowed = all_columns(INFINITY);
    shortfall->norm2 = all_columns(0);
    *largest = all_columns(0);
    for (int t = 0; t < times; t++) {
        shortfall->columns[t] = 0;
        for (int column = 0; column < odd->layout.columns; column++) {
            const double ratio = ratio_of_norms(r2[t].of[column], x2[t].of[column]);
            largest->of[column] = fmax(largest->of[column], ratio);
            if (ratio <= tolerance)
                continue;
            shortfall->columns[t] |= 1U << column;
            shortfall->norm2.of[column] += r2[t].of[column];
            shortfall->allowed.of[column] =
                fmin(shortfall->allowed.of[column], tolerance * sqrt(x2[t].of[column]) / 2);
        }
    }
    free(r2);
    free(x2);
}

void shortfall_conclude(Shortfall *shortfall, SolveReport *report) {
    for (int t = 0; report->missed_slices && t < shortfall->times; t++)
        report->missed_slices[t] |= shortfall->columns[t] != 0;
    free(shortfall->columns);
    *shortfall = (Shortfall){0};
}
