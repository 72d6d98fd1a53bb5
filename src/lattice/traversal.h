// Orders in which to visit a block's tiles of sites, so that neighbours are still in the cache.
#pragma once

#include "lattice/lattice.h"

// A tile is on the boundary if any of its sites has a ghost within a stencil's depth along an axis.
typedef enum { ALL_TILES, INTERIOR_TILES, BOUNDARY_TILES } Zone;

// The block is cut into pieces with these extents in y and z, or whole where one is 0. A piece is
// visited at all times before the next. Both parities of a place are visited together.
typedef struct {
    Subset subset;
    Zone zone;
    int depth; // of that stencil
    int piece[2];
} Traversal;

// The numbers of the tiles, in order. The caller frees them.
int *traversal_tiles(const Lattice *lattice, Traversal traversal, int *count);
