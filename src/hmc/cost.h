// What the parts of a trajectory cost. It is counted and never timed, so a repeated job finds the
// same. The unit is one 16-bit iteration of CG for clover quarks, and the weights are an H200's.
#pragma once

#include "fermion/dirac.h"
#include "gauge/action.h"

// Of a solve for so many shifts at once, with the work on each solution.
double cost_of_solve(const QuarkSettings *quark, int bits, int shifts, const SolveReport *report);

// Of a force, apart from its solves and its links.
double cost_of_quark_force(const QuarkSettings *quark);
double cost_of_gauge_force(const GaugeSettings *gauge);

// Of making a quark's smeared links, and carrying a force back from them.
double cost_of_links(const QuarkSettings *quark);

// Of the setup of a multigrid, and of passes that improve it.
double cost_of_multigrid(int improvements);
