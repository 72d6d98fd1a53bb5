#pragma once

#include "dirac/dirac.h"
#include "hmc/term.h"

// One flavour without a twisted mass, det(M M^+)^(1/2), as the term S = phi^+ R(M M^+) phi, where R
// approximates the inverse square root over the term's range.
Term *rational_create(Dirac dirac, const SolverSettings *solver);
