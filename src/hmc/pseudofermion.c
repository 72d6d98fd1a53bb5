#include "hmc/pseudofermion.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"

typedef struct {
    Term term;
    Dirac dirac;
    SolverSettings solver;
    Field phi;
} Pseudofermion;

// phi = M eta, with eta distributed as exp(-|eta|^2).
static bool refresh(Term *term, RandomStream stream, double *value, Error *error) {
    (void)error;
    Pseudofermion *self = (Pseudofermion *)term;
    const Operator m = dirac_schur(&self->dirac);
    Field eta = field_like(&self->phi);
    field_gaussian(&eta, stream, M_SQRT1_2);
    operator_apply(&m, &self->phi, &eta, PLAIN);
    *value = field_total_norm2(&eta);
    field_destroy(&eta);
    return true;
}

static bool action(Term *term, double *value, Error *error) {
    Pseudofermion *self = (Pseudofermion *)term;
    const Operator m = dirac_schur(&self->dirac);
    Field x = field_like(&self->phi);
    SolveReport report = {0};
    const bool ok = solve(&m, &x, &self->phi, &self->solver, &report, error);
    usage_add_solve(&term->usage, &report);
    *value = field_total_norm2(&x);
    field_destroy(&x);
    return ok;
}

// dS = -2 Re(y^+ dM x), with x = M^-1 phi and y = (M M^+)^-1 phi.
static bool force(Term *term, Field *out, Error *error) {
    Pseudofermion *self = (Pseudofermion *)term;
    const Operator m = dirac_schur(&self->dirac);
    SolverSettings solver = self->solver;
    solver.tolerance = solver.force_tolerance;
    Field x = field_like(&self->phi), y = field_like(&self->phi);
    SolveReport report = {0};
    const bool ok = solve_normal(&m, &y, &x, &self->phi, &solver, &report, error);
    usage_add_solve(&term->usage, &report);
    if (ok)
        dirac_schur_force(&self->dirac, out, -2, &y, &x);
    field_destroy(&x);
    field_destroy(&y);
    return ok;
}

static void destroy(Term *term) {
    field_destroy(&((Pseudofermion *)term)->phi);
    free(term);
}

static const TermMethods METHODS = {refresh, action, force, destroy};

Term *pseudofermion_create(Dirac dirac, const SolverSettings *solver) {
    Pseudofermion *self = allocate(1, sizeof *self);
    const Field phi = spinor_field(hopping_gauge(dirac.hopping), ODD, 1);
    *self = (Pseudofermion){{&METHODS}, dirac, *solver, phi};
    return &self->term;
}
