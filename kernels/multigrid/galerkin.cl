// Building a coarse operator from its action on unit vectors. Raw matrices are floats, as
// [site][dir][column][row]; that of ON_SITE is at first the sum of all nine.
#include "multigrid/cells.cl"
#include "multigrid/shape.h"

#define ENTRIES (COARSE_ROWS * COARSE_ROWS)
#define FOR_ENTRIES_OF_ITEM(e, count) \
    for (int e = (int)get_local_id(0); e < (count); e += DENSE_ITEMS)

// Column c is the unit vector first + c at every site.
kernel void unit_columns(Output field, int first, int sites) {
    const int site = (int)get_global_id(0) / VECTORS, cell = (int)get_global_id(0) % VECTORS;
    const int column = (int)get_global_id(1);
    const Cell value = {{{2 * cell == first + column, 0}, {2 * cell + 1 == first + column, 0}}};
    if (site < sites)
        store_cell(value, field, site, cell, column);
}

kernel void store_columns(global float4 *raw, Input field, int dir, int first, int sites) {
    const int site = (int)get_global_id(0) / VECTORS, cell = (int)get_global_id(0) % VECTORS;
    const int column = (int)get_global_id(1);
    if (site >= sites || first + column >= COARSE_ROWS)
        return;
    const Cell value = load_cell(field, site, cell, column);
    raw[(((size_t)site * STENCIL_POINTS + dir) * COARSE_ROWS + first + column) * VECTORS + cell] =
        (float4)(value.z[0].re, value.z[0].im, value.z[1].re, value.z[1].im);
}

INLINE float2 multiplied(float2 a, float2 b) {
    return (float2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

// Gauss-Jordan in place, without pivoting, which a matrix with a positive Hermitian part does not
// need. `edges` has room for a row and a column. All items must call it.
INLINE void invert(local float2 *a, local float2 *edges) {
    for (int p = 0; p < COARSE_ROWS; p++) {
        barrier(CLK_LOCAL_MEM_FENCE);
        const float2 pivot = a[p * (COARSE_ROWS + 1)];
        const float2 inverse = (float2)(pivot.x, -pivot.y) / dot(pivot, pivot);
        FOR_ENTRIES_OF_ITEM (k, COARSE_ROWS) {
            edges[k] = k == p ? inverse : multiplied(inverse, a[p * COARSE_ROWS + k]);
            edges[COARSE_ROWS + k] = a[k * COARSE_ROWS + p];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        FOR_ENTRIES_OF_ITEM (e, ENTRIES) {
            const int i = e / COARSE_ROWS, j = e % COARSE_ROWS;
            a[e] = i == p ? edges[j]
                          : (j == p ? 0 : a[e]) - multiplied(edges[COARSE_ROWS + i], edges[j]);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

// With X the site's own matrix plus i twist gamma5, stores X^-1 Y for each hop Y, and X^-1 itself.
kernel __attribute__((reqd_work_group_size(DENSE_ITEMS, 1, 1))) void
precondition(global half *matrices, global const float2 *raw, float twist) {
    local float2 own[ENTRIES], edges[2 * COARSE_ROWS];
    const size_t start = get_group_id(0) * STENCIL_POINTS * ENTRIES;
    FOR_ENTRIES_OF_ITEM (e, ENTRIES) {
        float2 sum = raw[start + ON_SITE * ENTRIES + e];
        for (int dir = 0; dir < ON_SITE; dir++)
            sum -= raw[start + dir * ENTRIES + e];
        sum.y += e % (COARSE_ROWS + 1) ? 0 : e < ENTRIES / 2 ? twist : -twist;
        own[e] = sum;
    }
    invert(own, edges);
    FOR_ENTRIES_OF_ITEM (e, STENCIL_POINTS * ENTRIES) {
        const int row = e % COARSE_ROWS;
        float2 sum = e < ON_SITE * ENTRIES ? 0 : own[e % ENTRIES];
        for (int k = 0; e < ON_SITE * ENTRIES && k < COARSE_ROWS; k++)
            sum += multiplied(own[k * COARSE_ROWS + row], raw[start + e - row + k]);
        vstorea_half2(sum, start + e, matrices);
    }
}
