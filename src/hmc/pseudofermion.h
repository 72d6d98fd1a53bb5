#pragma once

#include "dirac/dirac.h"
#include "hmc/term.h"

// det(M M^+) / det(W W^+) as the term S = |M^-1 W phi|^2 of a field phi on the odd sites. M and W
// are the Schur complements of `dirac` and of `heavier`, a shifted copy of it; W = 1 if that is
// NULL.
Term *pseudofermion_create(Dirac dirac, const Dirac *heavier, const SolverSettings *solver);
