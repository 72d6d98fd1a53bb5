// Fixed-point numbers. Those of 16 bit are multiples of a step, offset by 2^15, with a complex
// number in each 32-bit unit. They are converted through the mantissa of 2^23, since GPUs convert
// integers slowly.
#pragma once

#include "common/complex.cl"

#define FIXED_EXPONENT 0x4b000000u
#define FIXED_ZERO (0x1p23f + 0x1p15f)

// For numbers between -1 and 1.
#define BOUNDED_STEP (0x1p-15f + 0x1p-29f)

// A step has at most 15 significant bits, so that its product with FIXED_ZERO is exact.
INLINE floats fixed_step(const Complex *z, int count) {
    floats largest = 0;
    UNROLL
    for (int k = 0; k < count; k++)
        largest = max(largest, max(fabs(TO_FLOATS(z[k].re)), fabs(TO_FLOATS(z[k].im))));
    return IN_LANES(as_float)((IN_LANES(as_uint)(largest * BOUNDED_STEP) + 0x1ffu) & ~0x1ffu);
}

// A unit of one half of `low` and one of `high`. Of each, 0 picks the lower 16 bits and 1 the
// upper.
INLINE uints join_halves(uints low, int of_low, uints high, int of_high) {
#if NVIDIA // whose compiler does not find this instruction
    uint unit;
    __asm__("prmt.b32 %0, %1, %2, %3;"
            : "=r"(unit)
            : "r"(low), "r"(high), "r"(0x5410 + 0x22 * of_low + 0x2200 * of_high));
    return unit;
#else
    return (of_low ? low >> 16 : low & 0xffffu) | (of_high ? high & 0xffff0000u : high << 16);
#endif
}

INLINE real from_fixed(uints unit, int part, floats step) {
    const floats shifted = IN_LANES(as_float)(join_halves(unit, part, (uints)FIXED_EXPONENT, 1));
    return TO_REAL(fma(shifted, step, -FIXED_ZERO * step));
}

INLINE Complex complex_from_fixed(uints unit, floats step) {
    return complex_of(from_fixed(unit, 0, step), from_fixed(unit, 1, step));
}

INLINE uints to_fixed(real value, floats inverse_step) {
    return IN_LANES(as_uint)(fma(TO_FLOATS(value), inverse_step, (floats)FIXED_ZERO));
}

INLINE uints complex_to_fixed(Complex z, floats inverse_step) {
    return join_halves(to_fixed(z.re, inverse_step), 0, to_fixed(z.im, inverse_step), 0);
}

// Between -1 and 1, 24 bits are as precise as a float. Two complex numbers fill three units: the
// upper three bytes of each hold one real number, and their lowest bytes together the fourth.
#define STEPS_IN_24_BIT 0x7fffff

INLINE real from_24_bit(uints high_bits) {
    return TO_REAL(IN_LANES(as_int)(high_bits) >> 8) * ((scalar)1 / STEPS_IN_24_BIT);
}

INLINE void pair_from_24_bit(Complex *z, const uints *units) {
    const uints fourth = (units[0] & 0xffu) << 8 | (units[1] & 0xffu) << 16 | units[2] << 24;
    z[0] = complex_of(from_24_bit(units[0]), from_24_bit(units[1]));
    z[1] = complex_of(from_24_bit(units[2]), from_24_bit(fourth));
}

INLINE uints to_24_bit(real value) {
    return IN_LANES(as_uint)(IN_LANES(convert_int)(rint(value * STEPS_IN_24_BIT)));
}

INLINE void pair_to_24_bit(uints *units, const Complex *z) {
    const uints fourth = to_24_bit(z[1].im);
    units[0] = to_24_bit(z[0].re) << 8 | (fourth & 0xffu);
    units[1] = to_24_bit(z[0].im) << 8 | (fourth >> 8 & 0xffu);
    units[2] = to_24_bit(z[1].re) << 8 | (fourth >> 16 & 0xffu);
}
