// Private to src/hmc: what the terms of the rational HMC share (Clark and Kennedy,
// hep-lat/0608015). They have the action S = phi^+ R(K) phi, with the K of src/fermion/poles.h, and
// differ in R and in their heatbath.
#pragma once

#include "fermion/poles.h"
#include "hmc/term.h"

typedef struct {
    Term term;
    Approximation approximation;
    Dirac dirac;
    HmcSolver solver;
    Field phi;
    RationalApprox exact, rough; // R for the accept step, and for forces
} RhmcTerm;

// Sets all but `exact` and `rough`. The term is the first member of a block from allocate().
void rhmc_init(RhmcTerm *self, const TermMethods *methods, const Dirac *dirac,
               const TermSetup *setup);

// Must follow each change of `exact`, or of the approximation that the forces together have.
void rhmc_describe(RhmcTerm *self, const RationalApprox *in_forces);

// Collective. As poles_solve, and it adds to the term's usage.
bool rhmc_solve(RhmcTerm *self, SolverSettings solver, Poles *poles, const double *shifts,
                int count, const Field *b, Error *error);

// Collective. The action with another field for phi. Gives the spectrum of K as poles_solve does,
// unless that is NULL.
bool rhmc_action_of(RhmcTerm *self, const Field *phi, double *value, Spectrum *spectrum,
                    Error *error);

// Entries of TermMethods.
bool rhmc_action(Term *term, double *value, Error *error);
bool rhmc_force(Term *term, ForceTarget out, Error *error);
bool rhmc_rough_force(Term *term, ForceTarget out, Error *error);
void rhmc_destroy(Term *term);
