// A site's place among its neighbours of the other parity.
#pragma once

#include "common/ghosts.cl"
#include "dslash/phases.h"

// Sites of one parity, one in each lane.
typedef struct {
    ints index, position[4];
    int column;
} Standpoint;

INLINE Standpoint standpoint(int site, int parity, int column) {
    const uints index = (uints)site + IN_LANES(as_uint)(LANE_NUMBERS);
    const uints row = index / (LX / 2), plane = row / LY;
    const uints y = row % LY, z = plane % LZ, t = plane / LZ;
    const uints x = 2 * (index % (LX / 2)) + ((y + z + t + (uint)parity) & 1);
    const Standpoint here = {
        IN_LANES(as_int)(index),
        {IN_LANES(as_int)(x), IN_LANES(as_int)(y), IN_LANES(as_int)(z), IN_LANES(as_int)(t)},
        column};
    return here;
}

// Of the site so many steps along mu, or of its periodic image if that `leaves` the block.
INLINE ints neighbour_index(Standpoint here, int mu, int steps, ints leaves) {
    const int stride = mu == 0 ? 1 : mu == 1 ? LX : mu == 2 ? LX * LY : LX * LY * LZ;
    const int around = steps - (steps > 0 ? 1 : -1) * component(EXTENTS, mu);
    const ints move = leaves ? (ints)(around * stride) : steps * stride;
    return here.index + ((mu == 0 ? (here.position[0] & 1) + move : move) >> 1);
}

// The same among the ghosts, for the first lane.
INLINE int neighbour_slot(Standpoint here, int mu, int steps) {
    const int4 x = (int4)(LANE(here.position[0], 0), LANE(here.position[1], 0),
                          LANE(here.position[2], 0), LANE(here.position[3], 0));
    return ghost_slot(x + steps * unit(mu), 1);
}
