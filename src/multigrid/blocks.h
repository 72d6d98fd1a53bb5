// Which sites make up each block, as tables on the device.
#pragma once

#include "field/domain.h"
#include "multigrid/shape.h"

// For each block, `count` sites of one parity, padded with -1.
typedef struct {
    Buffer *sites;
    int count;
} Members;

// Blocks are numbered as the sites of the coarse lattice, over both parities.
typedef struct {
    Members members[2][WAYS]; // by parity: those that leave the block that way; all for OWN_WAY
    Buffer *block_of[2];      // each site of a parity
    int count;
} Blocks;

Blocks blocks_create(const Domain *fine, const Lattice *coarse, const int block[4]);
void blocks_destroy(Blocks *blocks);
