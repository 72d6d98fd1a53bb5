#pragma once

// The factor that a quark field picks up on leaving this rank's block, as [mu][backward][re, im].
// It is 1 except at the boundary of the whole lattice.
typedef struct {
    double factor[4][2][2];
} Phases;
