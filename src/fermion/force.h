// Forces of actions that are made of a Dirac operator. Parts are added up, and share one pass over
// the clover leaves and one through the link pipeline at the end. All calls are collective.
#pragma once

#include "fermion/dirac.h"

// Where a force goes.
typedef struct {
    Field *force; // an algebra field, which is overwritten
    // If set, the part that acts on smeared links is left out of that. `weight` times it is added
    // here instead, for the caller to pull back together with others.
    LinkDerivative *deferred;
    double weight;
    double *action; // if set, a term of the HMC also puts its action here
} ForceTarget;

typedef struct {
    const Dirac *dirac;
    ForceTarget target;
    LinkDerivative own; // unless it is deferred
    Field weights;      // see dirac_force_weights
} DiracForce;

// The target holds the result after dirac_force_end.
DiracForce dirac_force_begin(const Dirac *dirac, ForceTarget target);
void dirac_force_end(DiracForce *sum);

// For the action factor Re(y^+ M x), at fixed odd x and y. A shift of M makes no difference.
void dirac_force_add_schur(DiracForce *sum, double factor, const Field *y, const Field *x);

// These two are for a kind of quark. The first is for the action factor Re(y^+ H x). The second
// gives the weights w, at first zero, of a part sum Re tr(F w) with the clover term's field
// strength F.
void dirac_force_add_hop(DiracForce *sum, double factor, const Spinor *y, const Spinor *x);
Field *dirac_force_weights(DiracForce *sum);
