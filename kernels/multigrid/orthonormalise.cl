// Makes the vectors of a prolongator orthonormal within each block and chirality: V becomes V R^-1,
// where V^+ V = R^+ R. With R found in 64 bit, that holds for nearly parallel ones too.
#include "common/complex.cl"
#include "multigrid/prolongator.cl"
#include "multigrid/shape.h"

// The upper triangle, column by column. R has the inverses on its diagonal.
#define TRIANGLE (VECTORS * (VECTORS + 1) / 2)
#define UPPER(r, i, j) (r)[(j) * ((j) + 1) / 2 + (i)]

// Over one parity of the work-group's block and chirality. Products of halves are exact in floats.
INLINE Complex add_overlap(Complex sum, global const uint *prolongator, global const int *members,
                           int count, int i, int j) {
    const int first_row = (int)get_group_id(1) * FINE_ROWS / 2;
    for (int member = 0; member < count; member++) {
        const int site = members[get_group_id(0) * count + member];
        if (site < 0)
            continue;
        global const uint *left = prolongator + unit_of(site, i, first_row),
                          *right = prolongator + unit_of(site, j, first_row);
        float2 part = 0;
        UNROLL_BY_6_ON_GPU
        for (int row = 0; row < FINE_ROWS / 2; row++)
            part = plus_product(part, conjugated(from_halves(left[unit_of(0, 0, row)])),
                                from_halves(right[unit_of(0, 0, row)]));
        sum = add(sum, complex_from(part));
    }
    return sum;
}

// Cholesky's method, in place.
INLINE void factorise(local Complex *r) {
#pragma unroll 1
    for (int j = 0; j < VECTORS; j++) {
        // NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): others wrote it
        const double least = 1e-7 * UPPER(r, j, j).re + FLT_MIN;
        for (int i = 0; i <= j; i++) {
            Complex rest = UPPER(r, i, j);
            for (int k = 0; k < i; k++)
                rest = add_product(rest, negated(conjugate(UPPER(r, k, i))), UPPER(r, k, j));
            if (i < j)
                UPPER(r, i, j) = scale(UPPER(r, i, i).re, rest);
            else
                UPPER(r, j, j) = complex_of(rsqrt(fmax(rest.re, least)), 0);
        }
    }
}

// A work-group takes one block and chirality.
kernel __attribute__((reqd_work_group_size(DENSE_ITEMS, 1, 1))) void
find_factors(global float2 *factors, global const uint *even, global const uint *odd,
             global const int *even_members, global const int *odd_members, int count) {
    local Complex r[TRIANGLE];
    for (int e = (int)get_local_id(0); e < TRIANGLE; e += DENSE_ITEMS) {
        int i = e, j = 0;
        while (i > j)
            i -= ++j;
        const Complex on_even = add_overlap(complex_of(0, 0), even, even_members, count, i, j);
        r[e] = add_overlap(on_even, odd, odd_members, count, i, j);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0)
        factorise(r);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int e = (int)get_local_id(0); e < TRIANGLE; e += DENSE_ITEMS)
        factors[(2 * get_group_id(0) + get_group_id(1)) * TRIANGLE + e] =
            (float2)((float)r[e].re, (float)r[e].im);
}

// A work-item takes one row.
kernel void divide_by_factors(global uint *restrict prolongator,
                              global const float2 *restrict factors, global const int *blocks,
                              int sites) {
    const int site = (int)(get_global_id(0) / FINE_ROWS), row = (int)(get_global_id(0) % FINE_ROWS);
    if (site >= sites)
        return;
    global const float2 *r = factors + (2 * (size_t)blocks[site] + 2 * row / FINE_ROWS) * TRIANGLE;
    prolongator += unit_of(site, 0, row);
    float2 q[VECTORS];
    UNROLL_ON_GPU
    for (int j = 0; j < VECTORS; j++)
        q[j] = from_halves(prolongator[unit_of(0, j, 0)]);
    UNROLL_ON_GPU
    for (int j = 0; j < VECTORS; j++) {
        UNROLL_ON_GPU
        for (int i = 0; i < j; i++)
            q[j] = plus_product(q[j], -q[i], UPPER(r, i, j));
        q[j] *= UPPER(r, j, j).x;
        store_halves(q[j], prolongator + unit_of(0, j, 0));
    }
}
