#pragma once

#include "dirac/dirac.h"
#include "hmc/term.h"

// Two flavours, det(M M^+), as the term S = |M^-1 phi|^2 of a field phi on the odd sites.
Term *pseudofermion_create(Dirac dirac, const SolverSettings *solver);
