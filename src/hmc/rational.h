#pragma once

#include "dirac/dirac.h"
#include "hmc/term.h"

// One flavour without a twisted mass, det(M M^+)^(1/2), as the term S = phi^+ R(M M^+) phi, where R
// approximates the inverse square root over the term's range.
Term *rational_create(Dirac dirac, const SolverSettings *solver);

// One to four flavours of a staggered quark, det(M)^(flavours / 4), as S = phi^+ R(M) phi, where R
// approximates the inverse of that power over all eigenvalues that M can have.
Term *rational_create_staggered(Dirac dirac, int flavours, const SolverSettings *solver);
