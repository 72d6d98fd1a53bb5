// The poles of a rational function of K, where K is a quark's Schur complement M if that is
// positive, and else M M^+ without a twisted mass. Calls that take fields are collective.
#pragma once

#include "fermion/force.h"
#include "rational/approximation.h"

// y[k] = (K + shifts[k])^-1 b, through M_k = M + shifts[k], or M + i sqrt(shifts[k]) gamma5.
// Its operators refer to it, so it must not be copied.
typedef struct {
    int count;
    Dirac diracs[MAX_DEGREE];
    Operator m[MAX_DEGREE];
    Field y[MAX_DEGREE];
} Poles;

// For rising shifts and one column. Fails as solve_shifted does.
bool poles_solve(Poles *poles, const Dirac *dirac, const double *shifts, int count, const Field *b,
                 const SolverSettings *solver, SolveReport *report, Error *error);

// Follows poles_solve, even a failed one.
void poles_destroy(Poles *poles);

// Given the solutions for the poles of R, adds the force of the action b^+ R(K) b.
void poles_add_force(const Poles *poles, const RationalApprox *r, DiracForce *sum);
