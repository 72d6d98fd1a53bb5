// The functions of group.cl, by the shortcuts that SU(3) has.
#pragma once

#include "common/compress.cl"

INLINE Complex determinant(Matrix u) {
    Complex sum = complex_of(0, 0);
    UNROLL
    for (int k = 0; k < 3; k++)
        sum = add_product(sum, AT(u, 2, k), cross_of_rows(u, k));
    return sum;
}

INLINE Matrix with_unit_row(Matrix u, int row) {
    const real factor =
        1 / sqrt(norm2(AT(u, row, 0)) + norm2(AT(u, row, 1)) + norm2(AT(u, row, 2)));
    UNROLL
    for (int k = 0; k < 3; k++)
        AT(u, row, k) = scale(factor, AT(u, row, k));
    return u;
}

INLINE Matrix projected_to_group(Matrix u) {
    u = with_unit_row(u, 0);
    Complex overlap = complex_of(0, 0);
    UNROLL
    for (int k = 0; k < 3; k++)
        overlap = add_product(overlap, conjugate(AT(u, 0, k)), AT(u, 1, k));
    UNROLL
    for (int k = 0; k < 3; k++)
        AT(u, 1, k) = add_product(AT(u, 1, k), scale(-1, overlap), AT(u, 0, k));
    return decompressed(with_unit_row(u, 1));
}

// By Cayley-Hamilton x^3 = t x + d, with t = tr(x^2) / 2 and d = det x, so the Taylor series needs
// only the coefficients of 1, x and x^2.
INLINE Matrix exponential(Matrix x) {
    int halvings = 0;
    for (; halvings < 64 && matrix_norm2(x) > 1; halvings++)
        x = matrix_scale((real)0.5, x);
    const real t = real_trace(x, x) / 2;
    const Complex d = determinant(x);
    Complex c0 = complex_of(1, 0), c1 = complex_of(0, 0), c2 = complex_of(0, 0);
    UNROLL
    for (int n = 17; n > 0; n--) { // c <- 1 + x c / n
        const real inverse = (real)1 / n;
        const Complex next0 = add_scaled(complex_of(1, 0), inverse, times(d, c2));
        const Complex next1 = scale(inverse, add_scaled(c0, t, c2));
        c2 = scale(inverse, c1);
        c1 = next1;
        c0 = next0;
    }
    Matrix linear = matrix_diagonal(c1);
    UNROLL
    for (int k = 0; k < 9; k++)
        linear.e[k] = add_product(linear.e[k], c2, x.e[k]);
    Matrix result = matrix_add_product(matrix_diagonal(c0), x, linear);
    for (; halvings > 0; halvings--)
        result = product(result, result);
    return result;
}
