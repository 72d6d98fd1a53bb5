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

Transfer transfer_create(Space fine, Space coarse, const int block[4]);
void transfer_destroy(Transfer *transfer);

// Takes the columns of a 32-bit field as the vectors from `first` on, as far as there are any.
void transfer_set_vectors(Transfer *transfer, int first, const Spinor *vectors);

// Once all are set, makes P^+ P = 1.
void transfer_orthonormalise(Transfer *transfer);

// coarse = P^+ fine, for a field of one parity. If `flips`, the result is multiplied by gamma5.
void transfer_restrict(const Transfer *transfer, Spinor *coarse, const Field *fine, bool flips);

// The same for both parities, of only the sites on each block's face in the signed direction `dir`,
// or of all sites for ON_SITE.
void transfer_restrict_face(const Transfer *transfer, Spinor *coarse, const Spinor *fine, int dir);

// fine = P coarse on one parity. If `flips`, with gamma5 between them.
void transfer_prolong(const Transfer *transfer, Field *fine, const Spinor *coarse, bool flips);
