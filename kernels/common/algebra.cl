// The algebra of SU(N), with the generators T_a = i lambda_a / 2 of Gell-Mann's matrices.
#pragma once

#include "common/colour.cl"

enum { ALGEBRA_COMPONENTS = COLOURS * COLOURS / 2, OFF_DIAGONAL = COLOURS * (COLOURS - 1) / 2 };

// The coefficients p_a of P = p_a T_a, two to a complex number: the pair of each entry above the
// diagonal, column by column, and then the diagonal generators. For even N the last half is 0.
typedef struct {
    Complex p[ALGEBRA_COMPONENTS];
} Algebra;

// The diagonal lambda number d = 1, 2, ... is this times diag(1, ..., 1, -d, 0, ...).
INLINE real diagonal_norm(int d) {
    return sqrt((real)2 / (d * (d + 1)));
}

INLINE Matrix matrix_of(Algebra a) {
    Matrix m = matrix_zero();
    UNROLL
    for (int d = 1; d < COLOURS; d++) {
        const Complex pair = a.p[OFF_DIAGONAL + (d - 1) / 2];
        const real on_diagonal = diagonal_norm(d) * (d % 2 ? pair.re : pair.im) / 2;
        AT(m, d, d).im = -d * on_diagonal;
        UNROLL
        for (int row = 0; row < COLOURS - 1; row++) {
            if (row >= d)
                continue;
            const Complex p = a.p[d * (d - 1) / 2 + row];
            AT(m, row, d) = complex_of(p.im / 2, p.re / 2);
            AT(m, d, row) = complex_of(-p.im / 2, p.re / 2);
            AT(m, row, row).im += on_diagonal;
        }
    }
    return m;
}

// The force -Re tr(T_a w) of an action that changes by Re tr(omega w) when U becomes (1 + omega) U.
INLINE Algebra force_of(Matrix w) {
    Algebra a;
    real above = 0;
    UNROLL
    for (int d = 1; d < COLOURS; d++) {
        UNROLL
        for (int row = 0; row < COLOURS - 1; row++) {
            const Complex upper = AT(w, row, d), lower = AT(w, d, row);
            if (row < d)
                a.p[d * (d - 1) / 2 + row] =
                    complex_of((upper.im + lower.im) / 2, (upper.re - lower.re) / 2);
        }
        above += AT(w, d - 1, d - 1).im;
        const real p = diagonal_norm(d) * (above - d * AT(w, d, d).im) / 2;
        if (d % 2)
            a.p[OFF_DIAGONAL + d / 2] = complex_of(p, 0);
        else
            a.p[OFF_DIAGONAL + d / 2 - 1].im = p;
    }
    return a;
}
