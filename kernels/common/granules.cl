// Sums that a kernel of any work-group shape and order can leave as it goes: one for each GRANULE
// consecutive sites, as partials[granule][column][k]. More than one site needs NVIDIA's shuffles.
#pragma once

#include "common/complex.cl"

INLINE real sum_over_granule(real value) {
#if GRANULE > 1
    UNROLL
    for (int distance = 1; distance < GRANULE; distance *= 2) {
        union {
            real number;
            uint units[sizeof(real) / 4];
        } other = {value};
        UNROLL
        for (int k = 0; k < sizeof(real) / 4; k++)
            __asm__ volatile("shfl.sync.bfly.b32 %0, %0, %1, 31, -1;"
                             : "+r"(other.units[k])
                             : "r"(distance));
        value += other.number;
    }
#endif
    return value;
}

// All items of a granule must call it.
INLINE void store_granule_sums(const real *values, int count, global double *partials, int site,
                               int column) {
    UNROLL
    for (int k = 0; k < count; k++) {
        const real sum = sum_over_granule(values[k]);
        UNROLL
        for (int lane = 0; lane < LANES; lane++)
            if (site % GRANULE == 0)
                partials[((size_t)(site / GRANULE + lane) * COLUMNS + column) * count + k] =
                    LANE(sum, lane);
    }
}
