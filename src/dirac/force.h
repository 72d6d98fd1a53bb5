// Forces of actions that are made of a Dirac operator. Parts are added up, and share one pass over
// the clover leaves at the end. All calls are collective.
#pragma once

#include "dirac/dirac.h"

typedef struct {
    const Dirac *dirac;
    Field *force;
    Field weights; // of the field strength, if there is a clover term
} DiracForce;

// The algebra field `force` holds the result after dirac_force_end.
DiracForce dirac_force_begin(const Dirac *dirac, Field *force);
void dirac_force_end(DiracForce *sum);

// For the action factor Re(y^+ M x), at fixed odd x and y. A shift of M makes no difference.
void dirac_force_add_schur(DiracForce *sum, double factor, const Field *y, const Field *x);

// For the action factor log |det A_ee|, of an operator with a clover term.
void dirac_force_add_determinant(DiracForce *sum, double factor);
