// The functions of group.cl for any number of colours.
#pragma once

#include "common/colour.cl"

// Row i += factor row j
INLINE void add_row(Matrix *u, int i, Complex factor, int j) {
    UNROLL
    for (int k = 0; k < COLOURS; k++)
        AT(*u, i, k) = add_product(AT(*u, i, k), factor, AT(*u, j, k));
}

INLINE void scale_row(Matrix *u, int i, Complex factor) {
    UNROLL
    for (int k = 0; k < COLOURS; k++)
        AT(*u, i, k) = times(factor, AT(*u, i, k));
}

INLINE Complex row_overlap(const Matrix *u, int i, int j) {
    Complex sum = complex_of(0, 0);
    UNROLL
    for (int k = 0; k < COLOURS; k++)
        sum = add_product(sum, conjugate(AT(*u, i, k)), AT(*u, j, k));
    return sum;
}

// Clears the entry (i, p) by an SU(2) rotation of the rows p and i.
INLINE void rotate_away(Matrix *u, int i, int p) {
    const real size2 = norm2(AT(*u, p, p)) + norm2(AT(*u, i, p));
    const real inverse = size2 > 0 ? 1 / sqrt(size2) : 0;
    Complex a = scale(inverse, AT(*u, p, p));
    const Complex b = scale(inverse, AT(*u, i, p));
    a.re += size2 == 0;
    UNROLL
    for (int k = 0; k < COLOURS; k++) {
        const Complex upper = AT(*u, p, k), lower = AT(*u, i, k);
        AT(*u, p, k) = add_product(times(conjugate(a), upper), conjugate(b), lower);
        AT(*u, i, k) = add_product(times(a, lower), negated(b), upper);
    }
}

// By Givens rotations, which need no search for a pivot.
COLOUR_FUNCTION Complex determinant(Matrix u) {
    Complex result = complex_of(1, 0);
    UNROLL_COLOURS
    for (int p = 0; p < COLOURS; p++) {
        UNROLL_COLOURS
        for (int i = 0; i < COLOURS; i++)
            if (i > p)
                rotate_away(&u, i, p);
        result = times(result, AT(u, p, p));
    }
    return result;
}

COLOUR_FUNCTION Matrix projected_to_group(Matrix u) {
    UNROLL_COLOURS
    for (int i = 0; i < COLOURS; i++) {
        UNROLL_COLOURS
        for (int j = 0; j < COLOURS; j++)
            if (j < i)
                add_row(&u, i, negated(row_overlap(&u, j, i)), j);
        scale_row(&u, i, complex_of(1 / sqrt(row_overlap(&u, i, i).re), 0));
    }
    const Complex d = determinant(u);
    scale_row(&u, COLOURS - 1, scale(1 / sqrt(norm2(d)), conjugate(d)));
    return u;
}

// Taylor's series, which for |x| <= 1/2 is exact to rounding after 14 terms.
COLOUR_FUNCTION Matrix exponential(Matrix x) {
    int halvings = 0;
    for (; halvings < 64 && matrix_norm2(x) > (real)0.25; halvings++)
        x = matrix_scale((real)0.5, x);
    const Matrix one = matrix_diagonal(complex_of(1, 0));
    Matrix result = one;
#pragma unroll 1
    for (int n = 14; n > 0; n--)
        result = matrix_add_scaled(one, (real)1 / n, product(x, result));
    for (; halvings > 0; halvings--)
        result = product(result, result);
    return result;
}
