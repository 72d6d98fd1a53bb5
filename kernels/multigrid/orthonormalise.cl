// Makes the vectors of transfer.cl orthonormal within each block and chirality: V becomes V R^-1,
// where V^+ V = R^+ R. In 64 bit, that holds for nearly parallel ones too. A site has CHIRAL_ROWS
// rows of each chirality.
#include "common/complex.cl"
#include "multigrid/shape.h"

// The upper triangle, column by column. R has the inverses on its diagonal.
#define TRIANGLE (VECTORS * (VECTORS + 1) / 2)
#define UPPER(r, i, j) (r)[(j) * ((j) + 1) / 2 + (i)]

// Over one parity of the work-group's block and chirality.
INLINE Complex add_overlap(Complex sum, global const float2 *prolongator, global const int *members,
                           int count, int i, int j) {
    for (int member = 0; member < count; member++) {
        const int site = members[get_group_id(0) * count + member];
        if (site < 0)
            continue;
        global const float2 *row =
            prolongator + (2 * (size_t)site + get_group_id(1)) * CHIRAL_ROWS * VECTORS;
        UNROLL_BY_6_ON_GPU
        for (int k = 0; k < CHIRAL_ROWS; k++, row += VECTORS)
            sum = add_product(sum, conjugate(complex_from(row[i])), complex_from(row[j]));
    }
    return sum;
}

// Cholesky's method, in place.
INLINE void factorise(local Complex *r) {
#pragma unroll 1
    for (int j = 0; j < VECTORS; j++) {
        // NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): others wrote it
        const double least = 1e-14 * UPPER(r, j, j).re + DBL_MIN;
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
find_factors(global Complex *factors, global const float2 *even, global const float2 *odd,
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
        factors[(2 * get_group_id(0) + get_group_id(1)) * TRIANGLE + e] = r[e];
}

// A work-item takes one row.
kernel void divide_by_factors(global float2 *restrict prolongator,
                              global const Complex *restrict factors, global const int *blocks,
                              int sites) {
    const size_t chiral_site = get_global_id(0) / CHIRAL_ROWS;
    if (chiral_site / 2 >= (size_t)sites)
        return;
    global const Complex *r =
        factors + (2 * (size_t)blocks[chiral_site / 2] + chiral_site % 2) * TRIANGLE;
    global float2 *row = prolongator + get_global_id(0) * VECTORS;
    Complex q[VECTORS];
    UNROLL_ON_GPU
    for (int j = 0; j < VECTORS; j++) {
        q[j] = complex_from(row[j]);
        UNROLL_ON_GPU
        for (int i = 0; i < j; i++)
            q[j] = add_product(q[j], negated(q[i]), UPPER(r, i, j));
        q[j] = scale(UPPER(r, j, j).re, q[j]);
        row[j] = (float2)((float)q[j].re, (float)q[j].im);
    }
}
