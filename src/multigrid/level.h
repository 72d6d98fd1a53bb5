// The levels of a multigrid, and the cycle through them. All calls that take fields are collective.
#pragma once

#include "field/random.h"
#include "multigrid/agglomerate.h"
#include "multigrid/settings.h"
#include "multigrid/smoother.h"
#include "solver/fgmres.h"

typedef struct GridLevel GridLevel;

struct GridLevel {
    const MultigridPlan *plan;
    Space space;
    LevelMatrix matrix;
    Coarse coarse;   // behind the matrix, on all but the finest
    Buffer *inverse; // of src/multigrid/dense.h, on a coarsest level that can afford it
    int bits;        // of its smoother
    // A coarsest level may leave its solves to a copy on every rank.
    GridLevel *whole;
    Agglomerate agglomerate;
    // The rest is only on levels that have a coarser one.
    const GridLevel *finer;
    GridLevel *coarser;
    Transfer transfer;
    Field vectors[MAX_VECTORS]; // near the kernel of M; of one column each
    Smoother smoother;
    bool is_ready; // its vectors and the coarser matrix exist
    // Its matrix is `ratio` times what the coarser one stands for, between two gamma5 if it flips.
    float ratio;
    bool flips;
};

// The level on which a coarsest one is solved.
static inline GridLevel *level_solving(GridLevel *level) {
    return level->whole ? level->whole : level;
}

// What the coarse levels add to the matrices that they were built with: mass + i twist gamma5.
typedef struct {
    double mass, twist, coarsest_twist;
} MassShift;

// A coarse correction, and then smoothing. It refers to the level.
Preconditioner level_cycle(const GridLevel *level);

// Collective. Finds the vectors of a level from noise, and then sets up the coarser ones. Fails
// with STATUS_PAUSED.
bool level_set_up(GridLevel *level, RandomStream stream, MassShift shift, Error *error);

// Collective. The same, but it starts from the vectors that the level has.
bool level_improve(GridLevel *level, int passes, RandomStream stream, MassShift shift,
                   Error *error);

// Collective. After the links have moved a little: smooths the vectors of a level and the coarser
// ones on the new links, and builds their matrices anew.
void level_follow(GridLevel *level, MassShift shift);

// Collective. Builds all coarser matrices anew, from the same vectors.
void level_rebuild(GridLevel *level, MassShift shift);

// Collective. Gives them another shift, which costs far less.
void level_shift(GridLevel *level, MassShift shift);

// Collective. Fits the smoothers of a level and the coarser ones to their present matrices.
void level_retune(GridLevel *level, RandomStream stream);
