// The poles of a rational function of K, where K is a quark's Schur complement M if that is
// positive, and else M M^+ of a doublet, or of one flavour without a twisted mass. Calls that take
// fields are collective.
#pragma once

#include "fermion/force.h"
#include "rational/approximation.h"

// y[k] = (K + shifts[k])^-1 b, through M_k = M + shifts[k], or M + i sqrt(shifts[k]) gamma5.
// It starts zeroed. Its operators refer to it, so it must not be copied.
typedef struct {
    int count;
    Dirac diracs[MAX_DEGREE];
    Operator m[MAX_DEGREE];
    Field y[MAX_DEGREE];
    // The caller sets these three. The weights are those of a ShiftedSystem.
    double weights[MAX_DEGREE];
    bool is_weighted, wants_spectrum;
    Spectrum spectrum; // of K, or NaN if the solve has not shown it
} Poles;

// Sets the weights to a power of the residues.
void poles_weigh(Poles *poles, const RationalApprox *r, double power);

// For rising shifts and one column. Fails as solve_shifted does.
bool poles_solve(Poles *poles, const Dirac *dirac, const double *shifts, int count, const Field *b,
                 const SolverSettings *solver, SolveReport *report, Error *error);

// Follows poles_solve, even a failed one.
void poles_destroy(Poles *poles);

// Given the solutions for the poles of R, the action b^+ R(K) b. Its error is of second order in
// their residuals.
double poles_action(const Poles *poles, const RationalApprox *r, const Field *b);

// Given the same, adds the force of that action.
void poles_add_force(const Poles *poles, const RationalApprox *r, DiracForce *sum);
