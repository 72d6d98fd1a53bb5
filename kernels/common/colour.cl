// Colour vectors and matrices, for any number of COLOURS.
#pragma once

#include "common/complex.cl"

// With many colours, a CPU would take minutes to build unrolled products. On a GPU all loops over a
// matrix must be unrolled: NVIDIA's compiler has been seen to give two live matrices one place in
// memory.
#if COLOURS <= 3 || GPU
#define COLOUR_FUNCTION INLINE
#define UNROLL_COLOURS UNROLL
#else
#define COLOUR_FUNCTION static __attribute__((noinline))
#define UNROLL_COLOURS _Pragma("unroll 1")
#endif

typedef struct {
    Complex c[COLOURS];
} Vector;

typedef struct {
    Complex e[COLOURS * COLOURS]; // row by row
} Matrix;

#define AT(m, row, column) (m).e[(row)*COLOURS + (column)]

INLINE Matrix matrix_diagonal(Complex z) {
    Matrix m;
    UNROLL
    for (int k = 0; k < COLOURS * COLOURS; k++)
        m.e[k] = k % (COLOURS + 1) == 0 ? z : complex_of(0, 0);
    return m;
}

INLINE Matrix matrix_zero(void) {
    return matrix_diagonal(complex_of(0, 0));
}

INLINE Matrix dagger(Matrix a) {
    Matrix m;
    UNROLL
    for (int k = 0; k < COLOURS * COLOURS; k++)
        m.e[k] = conjugate(AT(a, k % COLOURS, k / COLOURS));
    return m;
}

INLINE Matrix matrix_scale(real s, Matrix a) {
    UNROLL
    for (int k = 0; k < COLOURS * COLOURS; k++)
        a.e[k] = scale(s, a.e[k]);
    return a;
}

// c + s a
INLINE Matrix matrix_add_scaled(Matrix c, real s, Matrix a) {
    UNROLL
    for (int k = 0; k < COLOURS * COLOURS; k++)
        c.e[k] = add_scaled(c.e[k], s, a.e[k]);
    return c;
}

// c + a b
COLOUR_FUNCTION Matrix matrix_add_product(Matrix c, Matrix a, Matrix b) {
    UNROLL_COLOURS
    for (int k = 0; k < COLOURS * COLOURS; k++) {
        UNROLL
        for (int j = 0; j < COLOURS; j++)
            c.e[k] = add_product(c.e[k], AT(a, k / COLOURS, j), AT(b, j, k % COLOURS));
    }
    return c;
}

INLINE Matrix product(Matrix a, Matrix b) {
    return matrix_add_product(matrix_zero(), a, b);
}

INLINE Complex trace(Matrix a) {
    Complex sum = complex_of(0, 0);
    UNROLL
    for (int k = 0; k < COLOURS; k++)
        sum = add(sum, AT(a, k, k));
    return sum;
}

// Re tr(a b)
INLINE real real_trace(Matrix a, Matrix b) {
    real sum = 0;
    UNROLL
    for (int k = 0; k < COLOURS * COLOURS; k++)
        sum += times(a.e[k], AT(b, k % COLOURS, k / COLOURS)).re;
    return sum;
}

INLINE real matrix_norm2(Matrix a) {
    return real_trace(a, dagger(a));
}

INLINE Vector matrix_times_vector(Matrix a, Vector v) {
    Vector w;
    UNROLL
    for (int i = 0; i < COLOURS; i++) {
        w.c[i] = times(AT(a, i, 0), v.c[0]);
        UNROLL
        for (int j = 1; j < COLOURS; j++)
            w.c[i] = add_product(w.c[i], AT(a, i, j), v.c[j]);
    }
    return w;
}

// c + sign a v
INLINE Vector add_matrix_times_vector(Vector c, int sign, Matrix a, Vector v) {
    UNROLL
    for (int k = 0; k < COLOURS * COLOURS; k++)
        c.c[k / COLOURS] =
            add_product(c.c[k / COLOURS], rotate_by(1 - sign, a.e[k]), v.c[k % COLOURS]);
    return c;
}

// c + v w^+
COLOUR_FUNCTION Matrix add_outer_product(Matrix c, Vector v, Vector w) {
    UNROLL_COLOURS
    for (int k = 0; k < COLOURS * COLOURS; k++)
        c.e[k] = add_product(c.e[k], v.c[k / COLOURS], conjugate(w.c[k % COLOURS]));
    return c;
}
