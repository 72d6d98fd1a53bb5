// Private to src/multigrid: the levels, and the operator that they stand for. Quarks that differ
// only in their masses share the coarse matrices, as do D and D^+. All but creation and destruction
// is collective.
#pragma once

#include "multigrid/level.h"

// A Dirac operator, apart from its links.
typedef struct {
    QuarkSettings quark;
    double shift;
    Phases phases;
    double twist; // the mean of the two parities
} Identity;

Identity identity_of(const Dirac *dirac);

// Its levels refer to it, so it must not be copied.
typedef struct {
    MultigridPlan plan;
    GridLevel levels[2 + MAX_COARSE_LEVELS]; // with room for the coarsest as a whole
    FineOperator fine;
    RandomStream stream;
    Identity origin;                       // what the vectors were found for
    Smoother smoothers[MAX_COARSE_LEVELS]; // for that
    Identity built;                        // what the coarse matrices were built for
    MassShift shift;                       // from that to the present operator
    Identity tuned;                        // what the smoothers are for
    uint64_t version;                      // of the links that it last looked at
    Field links;                           // that the matrices are of, if the plan has slack
} Hierarchy;

void hierarchy_init(Hierarchy *self, const Gauge *gauge, const MultigridPlan *plan, int bits);
void hierarchy_destroy(Hierarchy *self);

// Finds the vectors for an operator from noise, or improves them by some passes. Both fail with
// STATUS_PAUSED.
bool hierarchy_set_up(Hierarchy *self, const Dirac *dirac, RandomStream stream, Error *error);
bool hierarchy_improve(Hierarchy *self, const Dirac *dirac, int passes, Error *error);

// Makes the levels stand for an operator or its adjoint, on the present links.
void hierarchy_aim(Hierarchy *self, const Dirac *dirac, Adjoint adjoint);
