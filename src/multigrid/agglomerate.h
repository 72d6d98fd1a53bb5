// Agglomeration: every rank holds all of a small coarsest level, and solves it for itself. One
// gather then takes the place of two halo exchanges and a global sum in each iteration.
#pragma once

#include "multigrid/coarse.h"

typedef struct {
    Space own, whole;  // the second has a domain that is not split, on this rank alone
    Buffer *places[2]; // of each whole site of a parity, among the sites of all ranks
    Buffer *picks[2];  // of each own site, in the whole
} Agglomerate;

// Whether a coarsest level with so many vectors is split, and is small enough.
bool agglomerate_pays(const Device *device, const Lattice *lattice, int vectors);

Agglomerate agglomerate_create(Space own);

// Accepts a zeroed one.
void agglomerate_destroy(Agglomerate *agglomerate);

// Collective. X and Y, but not X^-1.
void agglomerate_matrices(const Agglomerate *agglomerate, Coarse *whole, const Coarse *own);

// Collective. Gives a new vector.
Spinor agglomerate_vector(const Agglomerate *agglomerate, const Spinor *own);

// This rank's part of a whole vector.
void agglomerate_take_own(const Agglomerate *agglomerate, Spinor *own, const Spinor *whole);
