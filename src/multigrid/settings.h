// The input's group `multigrid`, and the hierarchy that follows from it. Needs no device.
#pragma once

#include "config/input.h"
#include "lattice/lattice.h"

enum { MAX_COARSE_LEVELS = 3, MAX_VECTORS = 32 };

// Zeros, and NaN, leave the choice to the program.
typedef struct {
    int levels;
    const int (*blocks)[4];
    const int *vectors;
    int block_count, vector_count;
    int smoothing, passes;
    double coarse_tolerance, twist_factor, threshold;
} MultigridSettings;

extern const Key MULTIGRID_KEYS[];

static inline int block_volume(const int block[4]) {
    return block[0] * block[1] * block[2] * block[3];
}

// From one level to the next.
typedef struct {
    int block[4], vectors;
} Coarsening;

typedef struct {
    int coarse_levels; // 0 for no multigrid
    Coarsening steps[MAX_COARSE_LEVELS];
    int smoothing, passes;
    double coarse_tolerance, twist_factor;
    int width;    // the columns that its setup takes at once, at most 12
    double slack; // how far the entries of the links may move before it follows them
} MultigridPlan;

// Fails with STATUS_INPUT and the cause, without a place in the input.
bool multigrid_plan(MultigridPlan *plan, const MultigridSettings *settings, const Lattice *lattice,
                    Error *error);

// Refuses a group that does not fit the lattice and, if the multigrid is needed, a lattice that
// cannot be blocked.
bool multigrid_check(const MultigridSettings *settings, bool is_needed, const Lattice *lattice,
                     const Input *input, Error *error);

// Saves memory by fewer vectors, unless the input gave them. False if there is nothing to save.
bool multigrid_plan_shrink(MultigridPlan *plan, const MultigridSettings *settings);

// As "4x4x4x4 blocks of 24 vectors, then ...". The caller frees it.
char *multigrid_plan_text(const MultigridPlan *plan);

// The lattice of the blocks, on the same process grid.
Lattice coarse_lattice(const Lattice *fine, const int block[4]);
