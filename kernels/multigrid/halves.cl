// The multigrid's matrices are complex halves, each in a 32-bit unit.
#pragma once

#include "common/lanes.cl"

INLINE float2 from_halves(uint unit) {
#if NVIDIA // whose compiler would pass the unit through memory
    float re, im;
    __asm__("{ .reg .f16 a, b; mov.b32 {a, b}, %2; cvt.f32.f16 %0, a; cvt.f32.f16 %1, b; }"
            : "=f"(re), "=f"(im)
            : "r"(unit));
    return (float2)(re, im);
#else
    return vload_half2(0, (const half *)&unit);
#endif
}

INLINE float4 pair_from_halves(uint2 units) {
    return (float4)(from_halves(units.x), from_halves(units.y));
}

INLINE void store_halves(float2 z, global uint *unit) {
    vstorea_half2(z, 0, (global half *)unit);
}

// c + a b
INLINE float2 plus_product(float2 c, float2 a, float2 b) {
    return (float2)(fma(-a.y, b.y, fma(a.x, b.x, c.x)), fma(a.y, b.x, fma(a.x, b.y, c.y)));
}

INLINE float2 conjugated(float2 z) {
    return (float2)(z.x, -z.y);
}
