// Which sites make up each block, as tables on the device.
#pragma once

#include "field/domain.h"
#include "multigrid/shape.h"

// For each block, `count` sites of one parity, padded with -1.
typedef struct {
    Buffer *sites;
    int count;
} Members;

// A block's number is twice its site of the coarse lattice, plus the parity of that. So neighbours
// in memory have neighbouring numbers.
typedef struct {
    // By parity and signed direction, the sites on that face of the block; all sites for ON_SITE.
    Members members[2][STENCIL_POINTS];
    Buffer *block_of[2]; // each site of a parity
    int count;
} Blocks;

Blocks blocks_create(const Domain *fine, const Lattice *coarse, const int block[4]);
void blocks_destroy(Blocks *blocks);
