// Points up to GHOST_DEPTH beyond the block, numbered as in src/lattice/ghosts.h.
#pragma once

#include "common/geometry.cl"

constant int REGION_START[81] = {REGION_STARTS};

// -1 below the block, 1 above it, and 0 within it or where the direction is not split.
INLINE int side_of(int4 x, int mu) {
    const int position = component(x, mu);
    return is_split(mu) ? (position >= component(EXTENTS, mu)) - (position < 0) : 0;
}

INLINE bool is_ghost(int4 x) {
    return side_of(x, 0) || side_of(x, 1) || side_of(x, 2) || side_of(x, 3);
}

INLINE int wrap(int position, int extent) {
    if (DIMENSIONS < 4 && extent == 1)
        return 0;
    return position < 0 ? position + extent : position >= extent ? position - extent : position;
}

// The periodic image within the block, of a point at most one extent away.
INLINE int4 wrapped(int4 x) {
    return (int4)(wrap(x.x, LX), wrap(x.y, LY), wrap(x.z, LZ), wrap(x.w, LT));
}

// The slot of a ghost, in a halo of `parities` (1 or 2) parities.
INLINE int ghost_slot(int4 x, int parities) {
    int region = 0, index = 0;
    UNROLL
    for (int mu = 3; mu >= 0; mu--) {
        const int side = side_of(x, mu), extent = component(EXTENTS, mu);
        const int position = component(x, mu);
        region = 3 * region + side + 1;
        index = index * (side ? GHOST_DEPTH : extent) +
                (side < 0 ? position + GHOST_DEPTH : wrap(position, extent));
    }
    return REGION_START[region] + (parities == 1 ? index >> 1 : index);
}
