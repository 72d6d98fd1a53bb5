// The levels of a multigrid, and the cycle through them. All calls that take fields are collective.
#pragma once

#include "field/random.h"
#include "multigrid/coarse.h"
#include "multigrid/settings.h"
#include "solver/fgmres.h"

typedef struct GridLevel GridLevel;

struct GridLevel {
    const MultigridPlan *plan;
    Space space;
    LevelMatrix matrix;
    Coarse coarse; // behind the matrix, on all but the finest
    int bits;      // of its smoother
    // The rest is only on levels that have a coarser one.
    const GridLevel *finer;
    GridLevel *coarser;
    Transfer transfer;
    Field vectors[MAX_VECTORS]; // near the kernel of M; of one column each
    float complex relaxation;   // real on coarse levels
    bool is_ready;              // its vectors and the coarser matrix exist
    bool flips;                 // the coarser matrix is of gamma5 D gamma5
};

// Steps of x += w (b - M x), where w is the relaxation and its conjugate in turn, and b may be NULL
// for 0. It swaps x with a field like it.
void level_relax(const GridLevel *level, Field *x, const Field *b, int steps);

// A coarse correction, and then smoothing. It refers to the level.
Preconditioner level_cycle(const GridLevel *level);

// Collective. Finds the vectors of a level from noise, and then sets up the coarser ones.
// `twist` is for the coarsest. Fails with STATUS_PAUSED.
bool level_set_up(GridLevel *level, RandomStream stream, double twist, Error *error);

// Collective. The same, but it starts from the vectors that the level has.
bool level_improve(GridLevel *level, int passes, RandomStream stream, double twist, Error *error);

// Collective. After the links have moved a little: smooths the vectors of a level and the coarser
// ones on the new links, and builds their matrices anew.
void level_follow(GridLevel *level, double twist);

// Collective. Builds all coarser matrices anew, from the same vectors.
void level_rebuild(GridLevel *level, double twist);

// Collective. Fits the smoothers of a level and the coarser ones to their present matrices.
void level_retune(GridLevel *level, RandomStream stream);
