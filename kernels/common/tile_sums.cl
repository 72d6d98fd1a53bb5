// Partial sums that a kernel of any work-group shape and order can leave as it goes, as
// partials[tile][column][k]. Each is over the SITES_PER_PARTIAL sites of a tile, which needs
// NVIDIA's shuffles; elsewhere each site leaves its own.
#pragma once

#include "common/complex.cl"

INLINE real sum_over_tile(real value) {
#if SITES_PER_PARTIAL > 1
    UNROLL
    for (int distance = 1; distance < SITES_PER_PARTIAL; distance *= 2) {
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

// All items of a tile must call it.
INLINE void store_tile_sums(const real *values, int count, global double *partials, int site,
                            int column) {
    UNROLL
    for (int k = 0; k < count; k++) {
        const real sum = sum_over_tile(values[k]);
        UNROLL
        for (int lane = 0; lane < LANES; lane++)
            if (site % SITES_PER_PARTIAL == 0)
                partials[((size_t)(site / SITES_PER_PARTIAL + lane) * COLUMNS + column) * count +
                         k] = LANE(sum, lane);
    }
}
