// A work-group computes one coarse site, as a wide matrix times a tall one with COLUMNS columns.
// The tall one passes through local memory in chunks. A work-item has one cell of the result in all
// columns, and takes every SLICES-th row of a chunk.
#pragma once

#include "multigrid/cells.cl"
#include "multigrid/halves.cl"
#include "multigrid/shape.h"

#define ITEMS (SLICES * VECTORS)
#define PRODUCT_KERNEL kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1)))

// The complex numbers of a chunk, and of the local memory that also serves the final sums.
#define CHUNK 2304
#define SCRATCH(name)                                                    \
    local float2 name[CHUNK > ITEMS * COLUMNS ? CHUNK : ITEMS * COLUMNS] \
        __attribute__((aligned(16)))

#define FOR_SHARE_OF_ITEM(i, count) for (int i = (int)get_local_id(0); i < (count); i += ITEMS)

INLINE int own_cell(void) {
    return (int)get_local_id(0) % VECTORS;
}

INLINE int own_slice(void) {
    return (int)get_local_id(0) / VECTORS;
}

// `entries` are the wide matrix's two for this cell and row.
INLINE void add_row(Cell *sums, float4 entries, local const float2 *row) {
    UNROLL
    for (int column = 0; column < COLUMNS; column++) {
        const Complex z = complex_from(row[column]);
        sums[column].z[0] = add_product(sums[column].z[0], complex_from(entries.lo), z);
        sums[column].z[1] = add_product(sums[column].z[1], complex_from(entries.hi), z);
    }
}

// The results that a work-item ends up with: number n is of its cell, in the column own_slice() +
// n SLICES.
enum { RESULTS = (COLUMNS + SLICES - 1) / SLICES };

#define FOR_RESULTS(n, column)                                                \
    UNROLL                                                                    \
    for (int n = 0, column = own_slice(); n < RESULTS; n++, column += SLICES) \
        if (column < COLUMNS)

// All items must call it.
INLINE void add_slices(Cell *results, const Cell *sums, local float2 *scratch) {
    UNROLL
    for (int k = 0; k < 2; k++) {
        barrier(CLK_LOCAL_MEM_FENCE);
        UNROLL
        for (int column = 0; column < COLUMNS; column++)
            scratch[column * ITEMS + get_local_id(0)] =
                (float2)(sums[column].z[k].re, sums[column].z[k].im);
        barrier(CLK_LOCAL_MEM_FENCE);
        UNROLL
        for (int n = 0; n < RESULTS; n++) {
            const int column = min(own_slice() + n * SLICES, COLUMNS - 1);
            float2 sum = 0;
            UNROLL
            for (int slice = 0; slice < SLICES; slice++)
                sum += scratch[column * ITEMS + slice * VECTORS + own_cell()];
            results[n].z[k] = complex_from(sum);
        }
    }
}

// Puts a cell of the tall matrix into a chunk.
INLINE void put_cell(local float2 *chunk, Cell value, int cell, int column) {
    UNROLL
    for (int k = 0; k < 2; k++)
        chunk[(2 * cell + k) * COLUMNS + column] = (float2)(value.z[k].re, value.z[k].im);
}
