// The working precision, chosen by BITS, and complex arithmetic in it.
#pragma once
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

// Small arrays stay in registers only if all their loops are unrolled and all calls inlined.
#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("unroll")

#if BITS == 64
typedef double real;
#else
typedef float real;
#endif

typedef struct {
    real re, im;
} Complex;

INLINE Complex complex_of(real re, real im) {
    const Complex z = {re, im};
    return z;
}

INLINE Complex conjugate(Complex a) {
    return complex_of(a.re, -a.im);
}

INLINE Complex add(Complex a, Complex b) {
    return complex_of(a.re + b.re, a.im + b.im);
}

INLINE Complex scale(real s, Complex a) {
    return complex_of(s * a.re, s * a.im);
}

INLINE Complex times(Complex a, Complex b) {
    return complex_of(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
}

// c + s a
INLINE Complex add_scaled(Complex c, real s, Complex a) {
    return complex_of(c.re + s * a.re, c.im + s * a.im);
}

// c + a b, in an order that contracts to four multiply-adds.
INLINE Complex add_product(Complex c, Complex a, Complex b) {
    return complex_of(c.re + a.re * b.re - a.im * b.im, c.im + a.re * b.im + a.im * b.re);
}

INLINE real norm2(Complex a) {
    return a.re * a.re + a.im * a.im;
}

// i^power a
INLINE Complex rotate_by(int power, Complex a) {
    const Complex turned = power & 1 ? complex_of(-a.im, a.re) : a;
    return power & 2 ? scale(-1, turned) : turned;
}
