// Coordinates from extents that are arguments, so that one build serves all lattices.
#pragma once

#include "common/complex.cl"

// The local point with this number among the sites of one parity.
INLINE int4 local_point(int index, int parity, int4 extents) {
    const int row = 2 * index / extents.x, plane = row / extents.y;
    int4 x = (int4)(2 * index % extents.x, row % extents.y, plane % extents.z, plane / extents.z);
    x.x += (x.y + x.z + x.w + parity) & 1;
    return x;
}

// exp(i pi wave . x), for a spatial wave.
INLINE Complex plane_wave(double4 wave, int4 x) {
    const double turns = wave.x * x.x + wave.y * x.y + wave.z * x.z;
    return complex_of((real)cospi(turns), (real)sinpi(turns));
}
