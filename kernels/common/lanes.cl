// On a CPU a work-item can take LANES = 8 sites at once, with a vector in place of each number.
#pragma once
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

// Small arrays stay in registers only if all their loops are unrolled and all calls inlined.
#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("unroll")

// For long bodies. A CPU has few registers anyway, and is slowed by code that outgrows its cache.
#if GPU
#define UNROLL_ON_GPU UNROLL
#define UNROLL_BY_6_ON_GPU _Pragma("unroll 6")
#else
#define UNROLL_BY_6_ON_GPU _Pragma("unroll 1")
#define UNROLL_ON_GPU _Pragma("unroll 1")
#endif

// On a CPU and a tiny lattice, building a kernel takes longer than all its runs. PoCL compiles it
// three times over, but a function only once, unless that asks for its work-item.
#if !GPU && defined(LX) && LX * LY * LZ * LT < 4096
#define OUTLINE_IF_TINY static __attribute__((noinline))
#define UNROLL_UNLESS_TINY _Pragma("unroll 1")
#else
#define OUTLINE_IF_TINY INLINE
#define UNROLL_UNLESS_TINY UNROLL
#endif

#ifndef LANES
#define LANES 1
#endif

// The name of a type or of a conversion, for all lanes.
#if LANES == 1
#define IN_LANES(name) name
#else
#define IN_LANES(name) name##8
#endif

typedef IN_LANES(int) ints;
typedef IN_LANES(uint) uints;
typedef IN_LANES(float) floats;
typedef IN_LANES(double) doubles;

// 16 bytes of each lane's site, as they lie in memory: two doubles, or four 32-bit units.
typedef struct {
    uint4 of[LANES];
} Words;

#if LANES == 1
#define LANE(values, lane) (values)
#define LANE_NUMBERS 0
#define FROM_LANES(array) ((array)[0])
#define ANY_LANE(condition) (condition)

INLINE void split_doubles(doubles *parts, Words word) {
    parts[0] = as_double2(word.of[0]).x;
    parts[1] = as_double2(word.of[0]).y;
}

INLINE Words join_doubles(doubles first, doubles second) {
    const Words word = {{as_uint4((double2)(first, second))}};
    return word;
}

INLINE void split_units(uints *units, Words word) {
    units[0] = word.of[0].x;
    units[1] = word.of[0].y;
    units[2] = word.of[0].z;
    units[3] = word.of[0].w;
}

INLINE Words join_units(const uints *units) {
    const Words word = {{(uint4)(units[0], units[1], units[2], units[3])}};
    return word;
}
#else
#define LANE(values, lane) ((values)[lane])
#define LANE_NUMBERS ((int8)(0, 1, 2, 3, 4, 5, 6, 7))
#define FROM_LANES(array) vload8(0, array)
#define ANY_LANE(condition) any(condition)

// The shuffles below stay within halves of a 256-bit register, where they are cheapest.
INLINE double8 interleaved(double8 a, double8 b, int odd) {
    const double16 both = (double16)(a, b);
    return odd ? both.s193b5d7f : both.s082a4c6e;
}

INLINE void split_doubles(doubles *parts, Words w) {
    const double8 a = as_double8((uint16)(w.of[0], w.of[2], w.of[4], w.of[6]));
    const double8 b = as_double8((uint16)(w.of[1], w.of[3], w.of[5], w.of[7]));
    parts[0] = interleaved(a, b, 0);
    parts[1] = interleaved(a, b, 1);
}

INLINE Words join_doubles(doubles first, doubles second) {
    const uint16 a = as_uint16(interleaved(first, second, 0));
    const uint16 b = as_uint16(interleaved(first, second, 1));
    const Words word = {{a.lo.lo, b.lo.lo, a.lo.hi, b.lo.hi, a.hi.lo, b.hi.lo, a.hi.hi, b.hi.hi}};
    return word;
}

// Transposes the 4 by 4 matrix in each half of the rows.
INLINE void transpose(uint8 *out, const uint8 *rows) {
    const uint16 upper = (uint16)(rows[0], rows[1]), lower = (uint16)(rows[2], rows[3]);
    const uint16 left = (uint16)(upper.s08194c5d, lower.s08194c5d);
    const uint16 right = (uint16)(upper.s2a3b6e7f, lower.s2a3b6e7f);
    out[0] = left.s018945cd;
    out[1] = left.s23ab67ef;
    out[2] = right.s018945cd;
    out[3] = right.s23ab67ef;
}

INLINE void split_units(uints *units, Words w) {
    const uint8 rows[4] = {(uint8)(w.of[0], w.of[4]), (uint8)(w.of[1], w.of[5]),
                           (uint8)(w.of[2], w.of[6]), (uint8)(w.of[3], w.of[7])};
    transpose(units, rows);
}

INLINE Words join_units(const uints *units) {
    uint8 r[4];
    transpose(r, units);
    const Words word = {{r[0].lo, r[1].lo, r[2].lo, r[3].lo, r[0].hi, r[1].hi, r[2].hi, r[3].hi}};
    return word;
}
#endif
