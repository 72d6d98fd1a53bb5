// Makes the vectors of transfer.cl orthonormal within each block and chirality, which a work-group
// takes: V becomes V R^-1, where V^+ V = R^+ R. In 64 bit, that holds for nearly parallel ones too.
#include "common/complex.cl"
#include "multigrid/shape.h"

// One parity's part of a block and chirality.
typedef struct {
    global float2 *prolongator;
    global const int *members;
    int count;
} Part;

// Null for a member that is absent.
INLINE global float2 *row_of(Part part, int member, int row) {
    const size_t place = (2 * (size_t)part.members[member] + get_group_id(1)) * CHIRAL_ROWS + row;
    return part.members[member] < 0 ? 0 : part.prolongator + place * VECTORS;
}

INLINE Complex widened(float2 z) {
    return complex_of(z.x, z.y);
}

INLINE Complex add_overlap(Complex sum, Part part, int i, int j) {
    for (int member = 0; member < part.count; member++) {
        global const float2 *row = row_of(part, member, 0);
        if (!row)
            continue;
        UNROLL_BY_6_ON_GPU for (int k = 0; k < CHIRAL_ROWS; k++, row += VECTORS) sum =
            add_product(sum, conjugate(widened(row[i])), widened(row[j]));
    }
    return sum;
}

// The upper triangle, column by column.
#define UPPER(r, i, j) (r)[(j) * ((j) + 1) / 2 + (i)]

// Cholesky's method in place. It leaves the inverses on the diagonal.
INLINE void factorise(local Complex *r) {
    for (int j = 0; j < VECTORS; j++) {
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

INLINE void divide(Part part, local const Complex *r) {
    for (int n = (int)get_local_id(0); n < part.count * CHIRAL_ROWS; n += DENSE_ITEMS) {
        global float2 *row = row_of(part, n / CHIRAL_ROWS, n % CHIRAL_ROWS);
        if (!row)
            continue;
        Complex q[VECTORS];
        UNROLL_ON_GPU for (int j = 0; j < VECTORS; j++) {
            q[j] = widened(row[j]);
            UNROLL_ON_GPU for (int i = 0; i < j; i++) q[j] =
                add_product(q[j], negated(q[i]), UPPER(r, i, j));
            q[j] = scale(UPPER(r, j, j).re, q[j]);
            row[j] = (float2)((float)q[j].re, (float)q[j].im);
        }
    }
}

kernel __attribute__((reqd_work_group_size(DENSE_ITEMS, 1, 1))) void
orthonormalise(global float2 *even, global float2 *odd, global const int *even_members,
               global const int *odd_members, int count) {
    local Complex r[VECTORS * (VECTORS + 1) / 2];
    const size_t first = get_group_id(0) * count;
    const Part on_even = {even, even_members + first, count};
    const Part on_odd = {odd, odd_members + first, count};
    for (int e = (int)get_local_id(0); e < VECTORS * (VECTORS + 1) / 2; e += DENSE_ITEMS) {
        int i = e, j = 0;
        while (i > j)
            i -= ++j;
        r[e] = add_overlap(add_overlap(complex_of(0, 0), on_even, i, j), on_odd, i, j);
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (get_local_id(0) == 0)
        factorise(r);
    barrier(CLK_LOCAL_MEM_FENCE);
    divide(on_even, r);
    divide(on_odd, r);
}
