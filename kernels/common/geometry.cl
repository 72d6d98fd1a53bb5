// Sites of this rank's block, numbered as in src/lattice/lattice.h. A point is (x, y, z, t).
#pragma once

#include "common/complex.cl"

#define VOLUME (LX * LY * LZ * LT)
#define HALF_VOLUME (VOLUME / 2)
#define EXTENTS ((int4)(LX, LY, LZ, LT))

// A direction that the lattice lacks has the extent 1, and zeros as its links. In four dimensions
// the test is a constant, and leaves no code.
#define DIMENSIONS (2 + (LY > 1) + (LZ > 1))
#define LACKS(mu) (DIMENSIONS < 4 && (mu) >= DIMENSIONS - 1 && (mu) < 3)

INLINE int component(int4 x, int mu) {
    return mu == 0 ? x.x : mu == 1 ? x.y : mu == 2 ? x.z : x.w;
}

INLINE int4 unit(int mu) {
    return (int4)(mu == 0, mu == 1, mu == 2, mu == 3);
}

INLINE bool is_split(int mu) {
    return (SPLIT_MASK >> mu) & 1;
}

INLINE int parity_of(int4 x) {
    return (x.x + x.y + x.z + x.w) & 1;
}

// The point with this number among the sites of one parity.
INLINE int4 point_of(uint index, int parity) {
    const uint row = index / (LX / 2), plane = row / LY;
    int4 x = (int4)(2 * (index % (LX / 2)), row % LY, plane % LZ, plane / LZ);
    x.x += parity_of(x) ^ parity;
    return x;
}

INLINE int parity_index(int4 x) {
    return (x.x + LX * (x.y + LY * (x.z + LZ * x.w))) >> 1;
}

// The same two for fields on all sites.
INLINE int4 point_of_any(int index) {
    const int parity = index >= HALF_VOLUME;
    return point_of(index - parity * HALF_VOLUME, parity);
}

INLINE int any_index(int4 x) {
    return parity_index(x) + parity_of(x) * HALF_VOLUME;
}
