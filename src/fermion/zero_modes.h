// The zero modes of the massless overlap operator, whose chiralities give the topological charge
// (Hasenfratz, Laliena and Niedermayer, hep-lat/9801021).
#pragma once

#include "fermion/sign.h"

// The first of each pair is for gamma5 = 1, and the second for -1.
typedef struct {
    int zeros[2];
    int counts[2];     // the eigenvalues that were found, of which the last is no zero
    double *values[2]; // of D^+ D / (2 height)^2 = (1 + gamma5 sign(Q)) / 2, rising
    int iterations;
} ZeroModes;

// The most eigenvalues of one chirality that are sought.
enum { MOST_ZERO_MODES = 128 };

// Collective. Eigenvalues within the tolerance of zero count as zeros. Any others come in pairs of
// opposite chirality, which are never parted, so the tolerance does not affect the index. The
// result is to be destroyed even after a failure, which is that of eigenpairs_find.
bool zero_modes_find(ZeroModes *found, const SignFunction *sign, double tolerance, Error *error);

void zero_modes_destroy(ZeroModes *found);

// Its sign is that of the gluonic charge.
static inline int zero_modes_index(const ZeroModes *found) {
    return found->zeros[1] - found->zeros[0];
}
