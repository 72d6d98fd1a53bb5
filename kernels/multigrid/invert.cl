// A work-group of DENSE_ITEMS inverts one site's matrix in local memory.
#pragma once

#include "multigrid/cells.cl"
#include "multigrid/halves.cl"
#include "multigrid/shape.h"

#define DENSE_KERNEL kernel __attribute__((reqd_work_group_size(DENSE_ITEMS, 1, 1)))
#define ENTRIES (COARSE_ROWS * COARSE_ROWS)
#define FOR_ENTRIES_OF_ITEM(e, count) \
    for (int e = (int)get_local_id(0); e < (count); e += DENSE_ITEMS)

// Gauss-Jordan in place, without pivoting, which a matrix with a positive Hermitian part does not
// need. `edges` has room for a row and a column. All items must call it.
INLINE void invert(local float2 *a, local float2 *edges) {
    for (int p = 0; p < COARSE_ROWS; p++) {
        barrier(CLK_LOCAL_MEM_FENCE);
        const float2 pivot = a[p * (COARSE_ROWS + 1)];
        const float2 inverse = conjugated(pivot) / dot(pivot, pivot);
        FOR_ENTRIES_OF_ITEM (k, COARSE_ROWS) {
            edges[k] = k == p ? inverse : plus_product(0, inverse, a[p * COARSE_ROWS + k]);
            edges[COARSE_ROWS + k] = -a[k * COARSE_ROWS + p];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        FOR_ENTRIES_OF_ITEM (e, ENTRIES) {
            const int i = e / COARSE_ROWS, j = e % COARSE_ROWS;
            a[e] = i == p ? edges[j]
                          : plus_product(j == p ? 0 : a[e], edges[COARSE_ROWS + i], edges[j]);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}
