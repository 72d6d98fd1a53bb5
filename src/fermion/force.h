// Forces of actions that are made of a Dirac operator. Parts are added up, and share one pass over
// the clover leaves and one through the link pipeline at the end. All calls are collective.
#pragma once

#include "fermion/dirac.h"

typedef struct {
    const Dirac *dirac;
    Field *force;
    Field weights; // see dirac_force_weights
} DiracForce;

// The algebra field `force` holds the result after dirac_force_end.
DiracForce dirac_force_begin(const Dirac *dirac, Field *force);
void dirac_force_end(DiracForce *sum);

// For the action factor Re(y^+ M x), at fixed odd x and y. A shift of M makes no difference.
void dirac_force_add_schur(DiracForce *sum, double factor, const Field *y, const Field *x);

// For a kind of quark: the weights w, at first zero, of a part sum Re tr(F w) with the field
// strength F.
Field *dirac_force_weights(DiracForce *sum);
