// The functions of group.cl for any number of colours.
#pragma once

#include "common/colour.cl"

// By Gaussian elimination, with the largest entry of each column as its pivot.
COLOUR_FUNCTION Complex determinant(Matrix u) {
    Complex result = complex_of(1, 0);
    for (int p = 0; p < COLOURS; p++) {
        int best = p;
        for (int i = p + 1; i < COLOURS; i++)
            best = norm2(AT(u, i, p)) > norm2(AT(u, best, p)) ? i : best;
        for (int k = p; best != p && k < COLOURS; k++) {
            const Complex upper = AT(u, p, k);
            AT(u, p, k) = AT(u, best, k);
            AT(u, best, k) = negated(upper);
        }
        const Complex pivot = AT(u, p, p), inverse = scale(-1 / norm2(pivot), conjugate(pivot));
        result = times(result, pivot);
        for (int i = p + 1; i < COLOURS; i++)
            for (int k = p + 1; k < COLOURS; k++)
                AT(u, i, k) = add_product(AT(u, i, k), times(inverse, AT(u, i, p)), AT(u, p, k));
    }
    return result;
}

// The scalar product of the rows i and j.
INLINE Complex row_overlap(const Matrix *u, int i, int j) {
    Complex sum = complex_of(0, 0);
    for (int k = 0; k < COLOURS; k++)
        sum = add_product(sum, conjugate(AT(*u, i, k)), AT(*u, j, k));
    return sum;
}

COLOUR_FUNCTION Matrix projected_to_group(Matrix u) {
    for (int i = 0; i < COLOURS; i++) {
        for (int j = 0; j < i; j++) {
            const Complex overlap = negated(row_overlap(&u, j, i));
            for (int k = 0; k < COLOURS; k++)
                AT(u, i, k) = add_product(AT(u, i, k), overlap, AT(u, j, k));
        }
        const real factor = 1 / sqrt(row_overlap(&u, i, i).re);
        for (int k = 0; k < COLOURS; k++)
            AT(u, i, k) = scale(factor, AT(u, i, k));
    }
    const Complex d = determinant(u), phase = scale(1 / sqrt(norm2(d)), conjugate(d));
    for (int k = 0; k < COLOURS; k++)
        AT(u, COLOURS - 1, k) = times(phase, AT(u, COLOURS - 1, k));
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
