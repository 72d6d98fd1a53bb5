// A multigrid on standby. Systems go to the Krylov methods until one of them takes too many
// iterations. The multigrid is then set up, and takes over that system and the lighter ones of its
// quark. Only iterations count, never seconds, so a repeated job chooses alike.
#pragma once

#include <math.h>

#include "multigrid/multigrid.h"

typedef enum {
    MULTIGRID_NEVER,
    MULTIGRID_AS_LAST_RESORT, // and only if it then finds room
    MULTIGRID_WHERE_IT_PAYS,
    MULTIGRID_AS_ASKED, // the same, but the lightest quark's light systems go to it at once
} MultigridUse;

// Those without a shift, or with that of a regulated determinant, in the units of mu.
static inline bool standby_is_light(const QuarkSettings *quark, double shift) {
    return fabs(shift) <= 1.5 * quark->regulator;
}

enum { LAST_RESORT_ITERATIONS = 10000 };

typedef struct {
    MultigridUse use;
    MultigridSettings settings;
    int width;      // of MultigridPlan
    Dirac lightest; // for which it is set up; its original must outlive the standby
    int patience;   // the most iterations that a Krylov method gets in any case
} StandbyPlan;

typedef struct Standby Standby;

// NULL if it is never to be used, or cannot be for this quark, group and lattice.
Standby *standby_create(const StandbyPlan *plan);

// Accepts NULL, as do all that follow.
void standby_destroy(Standby *standby);

// For the operators of the quark with this index, below MAX_QUARKS. It is zeroed where there is no
// multigrid for them.
SchurSolver standby_solver(Standby *standby, int index, const QuarkSettings *quark);

// What the multigrid has taken over of one quark.
typedef struct {
    bool has_shifts, has_poles;
    double heaviest_shift;
} Takeover;

// They last until they are set anew. A chain that chose its solver by the links of each trajectory
// would not be reversible.
typedef struct {
    double threshold; // that led to them, in iterations of CG for each digit
    Takeover of[MAX_QUARKS];
} Takeovers;

Takeovers standby_takeovers(const Standby *standby);
void standby_forget_takeovers(Standby *standby);
void standby_set_takeovers(Standby *standby, const Takeovers *takeovers);

// Must precede the solves. Whether the multigrid pays is decided on the present links alone. Its
// setup draws from the stream.
void standby_begin(Standby *standby, RandomStream stream);

// Frees the multigrid's memory.
void standby_end(Standby *standby);
