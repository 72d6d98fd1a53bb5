// One term of the action, which tmLQCD and Chroma call a monomial: all that the integrator and the
// accept step know of the physics.
#pragma once

#include "fermion/kind.h"
#include "field/random.h"
#include "hmc/settings.h"
#include "rational/approximation.h"

enum { MAX_TERM_NAME = MAX_QUARK_NAME + 16 };

// What a term has done in this trajectory. A force's size is sqrt(F_a F_a) of a link.
typedef struct {
    int64_t iterations;
    int restarts, fallbacks, multigrid_solves, improvements, retreats;
    int forces, sized_forces; // the second counts those that were not deferred
    double force_mean, force_max, seconds, solver_seconds;
    double cost;  // see src/hmc/cost.h
    bool widened; // its range did not cover the spectrum
} TermUsage;

// These two go around a solve of one column. The first is collective: it keeps all other work out
// of the solver's time, and gives the start of that.
double usage_begin_solve(const Dirac *dirac, int bits);
void usage_add_solve(TermUsage *usage, const SolveReport *report, double cost, double started);

typedef struct Term Term;

// All are collective, and fail as solvers do. Only `action` and `force` must be there.
typedef struct {
    // Draws the term's own fields for a new trajectory, and gives its action with them.
    bool (*refresh)(Term *term, RandomStream stream, double *action, Error *error);
    bool (*action)(Term *term, double *action, Error *error);
    // Gives -dS/d omega_a, where U changes to exp(omega_a T_a) U. The S that the target may ask
    // for has the force's own approximations.
    bool (*force)(Term *term, ForceTarget target, Error *error);
    // The same, more cheaply and less exactly. The next force is on links nearby, and may start
    // from the solutions of this one.
    bool (*rough_force)(Term *term, ForceTarget target, Error *error);
    // Frees the term, if free() is not enough.
    void (*destroy)(Term *term);
    // Drops what its forces have learnt from earlier ones.
    void (*forget)(Term *term);
    // For a term that is valid over a range of eigenvalues: widens that, if need be, to cover the
    // spectrum on the present links. It must precede the term's first use.
    bool (*cover)(Term *term, bool *widened, Error *error);
    // For a term that stands for the size of a determinant: whether that is negative now.
    bool (*is_negative)(Term *term);
} TermMethods;

// Of a term that is a rational function of its operator.
typedef struct {
    // The eigenvalues for which it holds. With `cover`, that is part of a run's state, and may be
    // set before the first call.
    Spectrum range;
    Spectrum spectrum; // as `cover` last found it
    double error;
    char description[128];
    int pole_count;
    double pole_shifts[MAX_DEGREE]; // of the forces, in the units of `pole_splits`
} Approximation;

// The first member of every kind of term.
struct Term {
    const TermMethods *methods;
    char name[MAX_TERM_NAME];
    TermUsage usage;
    bool was_negative;            // after the last trajectory
    bool was_by_multigrid;        // in it
    Approximation *approximation; // NULL if it is exact
    HmcSolver *solver;            // its own copy; NULL if it solves nothing
    double force_cost, link_cost; // apart from its solves
    HopLinks *smeared;            // its quark's links, unless those are thin
};

// What a term is made from. The gauge field, and the operator's original, must outlive it.
typedef struct {
    Gauge *gauge;
    const ActionSettings *settings;
    // The rest is only for a quark's term.
    const Dirac *dirac;
    Factor factor;
    const Term *whole; // for a FACTOR_POLES, the term of its FACTOR_SINGLE
} TermSetup;

// Each has a file of its own, and src/hmc/plan.c says where it is used.
typedef Term *TermMaker(const TermSetup *setup);

TermMaker gauge_term, pseudofermion_term, one_flavour_term, pole_group_term, rooted_term,
    determinant_term;
