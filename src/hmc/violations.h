// Molecular dynamics that also finds out how much each term adds to dH.
//
// A term's energy is its action plus the work that its kicks have done on the momenta. The energies
// add up to H, and each would be constant if the steps were infinitely small. So its fluctuation
// along one trajectory samples the term's Poisson brackets in the shadow Hamiltonian (Kennedy,
// Silva and Clark, arXiv:1210.6600) at every step, where dH has one value for all terms together.
#pragma once

#include "hmc/integrator.h"

typedef struct {
    double deviation;   // its part of the deviation of dH; those of a level add in quadrature
    double step_cost;   // of its forces in one step of its level, apart from any smeared links
    double motion_cost; // of all its forces but the first, with those that checked the solver
} Violation;

typedef struct {
    double limit; // the caller sets this: a larger change of H ends the integration with a failure
    Violation terms[MAX_TERMS];
    double deviation;       // of dH, with the correlations between the levels
    double solver_variance; // what the forces' tolerance adds to the variance of dH, roughly
} Violations;

// Collective. As `integrate`, to rounding, and up to a third dearer. It takes the memory of one
// more force for each term. After a numerical failure, the deviations are those up to it.
bool integrate_with_violations(const Integrator *integrator, const Action *action, Field *momenta,
                               Violations *violations, Error *error);
