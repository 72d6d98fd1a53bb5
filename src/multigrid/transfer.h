// The prolongator P, whose columns are some vectors cut into blocks and chiralities.
// All but creation and destruction is collective.
#pragma once

#include "multigrid/blocks.h"
#include "multigrid/space.h"

typedef struct {
    Space fine, coarse; // the second has a cell for each vector
    Blocks blocks;
    Buffer *prolongator[2]; // for each parity
} Transfer;

typedef struct {
    float of[2];
} PerChirality;

#define UNSCALED ((PerChirality){{1, 1}})

Transfer transfer_create(Space fine, Space coarse, const int block[4]);
void transfer_destroy(Transfer *transfer);

// Takes the columns of a 32-bit field as the vectors from `first` on, as far as there are any.
// Their odd parts must have the norm 1.
void transfer_set_vectors(Transfer *transfer, int first, const Spinor *vectors);

// Once all are set, makes P^+ P = 1.
void transfer_orthonormalise(Transfer *transfer);

// coarse = factors P^+ fine, for a field of one parity.
void transfer_restrict(const Transfer *transfer, Spinor *coarse, const Field *fine,
                       PerChirality factors);

// The same for both parities, of only the sites on each block's face in the signed direction `dir`,
// or of all sites for ON_SITE.
void transfer_restrict_face(const Transfer *transfer, Spinor *coarse, const Spinor *fine, int dir);

// fine = P factors coarse, on one parity.
void transfer_prolong(const Transfer *transfer, Field *fine, const Spinor *coarse,
                      PerChirality factors);
