// The working precision, chosen by BITS, and complex arithmetic in it.
// Multiply-adds are spelt out, so that variants of a kernel round alike.
#pragma once

#include "common/lanes.cl"

// A scalar is the same in all lanes.
#if BITS == 64
typedef double scalar;
typedef doubles real;
#define TO_REAL IN_LANES(convert_double)
#else
typedef float scalar;
typedef floats real;
#define TO_REAL IN_LANES(convert_float)
#endif
#define TO_FLOATS IN_LANES(convert_float)

typedef struct {
    real re, im;
} Complex;

INLINE Complex complex_of(real re, real im) {
    const Complex z = {re, im};
    return z;
}

INLINE Complex complex_from(float2 z) {
    return complex_of((scalar)z.x, (scalar)z.y);
}

INLINE Complex conjugate(Complex a) {
    return complex_of(a.re, -a.im);
}

INLINE Complex negated(Complex a) {
    return complex_of(-a.re, -a.im);
}

INLINE Complex add(Complex a, Complex b) {
    return complex_of(a.re + b.re, a.im + b.im);
}

INLINE Complex scale(real s, Complex a) {
    return complex_of(s * a.re, s * a.im);
}

INLINE Complex times(Complex a, Complex b) {
    return complex_of(fma(-a.im, b.im, a.re * b.re), fma(a.im, b.re, a.re * b.im));
}

// c + s a
INLINE Complex add_scaled(Complex c, real s, Complex a) {
    return complex_of(fma(s, a.re, c.re), fma(s, a.im, c.im));
}

// c + a b
INLINE Complex add_product(Complex c, Complex a, Complex b) {
    return complex_of(fma(-a.im, b.im, fma(a.re, b.re, c.re)),
                      fma(a.im, b.re, fma(a.re, b.im, c.im)));
}

INLINE real add_norm2(real sum, Complex a) {
    return fma(a.im, a.im, fma(a.re, a.re, sum));
}

INLINE real norm2(Complex a) {
    return fma(a.im, a.im, a.re * a.re);
}

// i^power a
INLINE Complex rotate_by(int power, Complex a) {
    const Complex turned = power & 1 ? complex_of(-a.im, a.re) : a;
    return power & 2 ? negated(turned) : turned;
}
