// The process grid: ranks arranged periodically in x, y, z, t, with x running fastest.
#pragma once

#include "base/error.h"

typedef struct {
    int shape[4];    // ranks along each direction
    int position[4]; // of this rank
} Grid;

// Whether so many ranks can divide even extents into even local ones. An extent of 1 stays whole.
bool grid_exists(const int size[4], int ranks);

typedef struct {
    const int *size;
    int least_extent; // of a rank's block
} Division;

// Arranges `ranks` over a lattice so that every local extent is even and large enough. If `wanted`
// is all zeros, takes the shape with the least surface. A refusal lists shapes that would work.
bool grid_plan(Grid *grid, Division division, const int wanted[4], int ranks, int rank,
               Error *error);

// The rank at this rank's position plus `offset`, whose entries are -1, 0 or 1.
int grid_neighbour(const Grid *grid, const int offset[4]);
