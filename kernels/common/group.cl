// The gauge group and its algebra. With compress.cl, this is all that holds only for SU(3).
#pragma once

#include "common/compress.cl"

enum { ALGEBRA_COMPONENTS = 4 }; // complex numbers that hold the 8 coefficients

// The coefficients p_a of P = p_a T_a, two to a complex number, with T_a = i lambda_a / 2.
typedef struct {
    Complex p[ALGEBRA_COMPONENTS];
} Algebra;

#define ROOT_THIRD ((real)0.57735026918962576451)

INLINE Matrix matrix_of(Algebra a) {
    Matrix m;
    UNROLL
    for (int k = 0; k < 3; k++) {
        const int row = k / 2, column = 1 + (k > 0);
        AT(m, row, column) = complex_of(a.p[k].im / 2, a.p[k].re / 2);
        AT(m, column, row) = complex_of(-a.p[k].im / 2, a.p[k].re / 2);
    }
    const real p3 = a.p[3].re, p8 = ROOT_THIRD * a.p[3].im;
    AT(m, 0, 0) = complex_of(0, (p8 + p3) / 2);
    AT(m, 1, 1) = complex_of(0, (p8 - p3) / 2);
    AT(m, 2, 2) = complex_of(0, -p8);
    return m;
}

// The force -Re tr(T_a w) of an action that changes by Re tr(omega w) when U becomes (1 + omega) U.
INLINE Algebra force_of(Matrix w) {
    Algebra a;
    UNROLL
    for (int k = 0; k < 3; k++) {
        const Complex upper = AT(w, k / 2, 1 + (k > 0)), lower = AT(w, 1 + (k > 0), k / 2);
        a.p[k] = complex_of((upper.im + lower.im) / 2, (upper.re - lower.re) / 2);
    }
    const real d0 = AT(w, 0, 0).im, d1 = AT(w, 1, 1).im, d2 = AT(w, 2, 2).im;
    a.p[3] = complex_of((d0 - d1) / 2, ROOT_THIRD * (d0 + d1 - 2 * d2) / 2);
    return a;
}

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

// A group element by Gram-Schmidt. It turns a Gaussian matrix into a Haar-distributed one.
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

// exp(x) for traceless anti-Hermitian x, to rounding. By Cayley-Hamilton x^3 = t x + d, with
// t = tr(x^2) / 2 and d = det x, so the Taylor series needs only the coefficients of 1, x and x^2.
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
