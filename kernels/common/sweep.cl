// Visiting sites in the order of a list of tiles. The host side is src/field/sweep.h.
#pragma once

#include "common/lanes.cl"
#include "common/storage.h"

typedef global const int *restrict Tiles;

// The work-item's first site. It may be beyond the last.
INLINE int swept_site(Tiles tiles) {
    const uint place = (uint)get_global_id(0) * LANES;
    return tiles[place / TILE] * TILE + (int)(place % TILE);
}
