// Which sites of other ranks a stencil reads, and where they are kept.
//
// Around a block lie 80 regions, one for each offset in {-1, 0, 1}^4. A region's ghosts are
// numbered lexicographically (halved, if of one parity), from a start that is a multiple of the
// storage tile, so that every region is one contiguous message.
#pragma once

#include "lattice/lattice.h"

enum { REGION_COUNT = 81 }; // region = sum_mu (offset[mu] + 1) 3^mu; the middle one is the block

typedef struct {
    int depth;       // how far it reaches; at most the local extent
    int crossings;   // how many boundaries it crosses at once; 1 for a single parity
    Subset subset;   // of the field that it reads
    bool is_spatial; // it stays within a time slice
} Stencil;

typedef struct {
    int start, slots; // including padding; no slots if the stencil does not reach here
    int offset[4];
} Region;

// What this rank packs into a slot, for the rank that has it as a ghost in `region`.
typedef struct {
    int site; // in the stencil's subset; -1 for padding
    int region;
} GhostSource;

typedef struct {
    Region regions[REGION_COUNT];
    int slots;
} Ghosts;

Ghosts ghosts_plan(const Lattice *lattice, Stencil stencil);

// What this rank packs into each slot. The caller frees them.
GhostSource *ghosts_sources(const Lattice *lattice, Stencil stencil, const Ghosts *ghosts);

// For one parity and a depth of 1: the slot of the ghost beyond the face that a step along mu
// leaves by. The ghost's coordinate in mu is ignored.
int ghosts_face_slot(const Lattice *lattice, const Ghosts *ghosts, const int x[4], int mu,
                     int step);

// The #define lines that kernels/common/ghosts.cl needs, the lattice's too. The caller frees them.
char *ghosts_definitions(const Lattice *lattice, Stencil stencil, const Ghosts *ghosts);
