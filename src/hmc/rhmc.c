#include "hmc/rhmc.h"

#include <stdlib.h>

void rhmc_init(RhmcTerm *self, const TermMethods *methods, const Dirac *dirac,
               const TermSetup *setup) {
    *self = (RhmcTerm){.term = {.methods = methods, .approximation = &self->approximation},
                       .approximation = {.range = setup->factor.range},
                       .dirac = *dirac,
                       .solver = setup->settings->solver,
                       .phi = dirac_field(dirac, ODD, 1)};
}

void rhmc_describe(RhmcTerm *self) {
    Approximation *own = &self->approximation;
    own->error = self->exact.error;
    snprintf(own->description, sizeof own->description,
             "on [%.3e, %.3e], degree %d with error %.1e, and degree %d with %.1e for forces",
             own->range.lowest, own->range.highest, self->exact.degree, self->exact.error,
             self->rough.degree, self->rough.error);
}

static bool solve_with(RhmcTerm *self, SolverSettings solver, Poles *poles, const double *shifts,
                       int count, const Field *b, Error *error) {
    SolveReport report = {0};
    const double started =
        usage_begin_solve(&self->dirac, solver.precision == PRECISION_DOUBLE ? 64 : 32);
    const bool ok = poles_solve(poles, &self->dirac, shifts, count, b, &solver, &report, error);
    usage_add_solve(&self->term.usage, &report, started);
    return ok;
}

bool rhmc_solve(RhmcTerm *self, Poles *poles, const double *shifts, int count, const Field *b,
                Error *error) {
    return solve_with(self, self->solver.action, poles, shifts, count, b, error);
}

bool rhmc_action(Term *term, double *value, Error *error) {
    RhmcTerm *self = (RhmcTerm *)term;
    const RationalApprox *r = &self->exact;
    Poles poles;
    const bool ok = rhmc_solve(self, &poles, r->poles, r->degree, &self->phi, error);
    *value = r->scale * r->constant * field_total_norm2(&self->phi);
    for (int k = 0; ok && k < r->degree; k++)
        *value += r->scale * r->residues[k] * field_real_dot(&self->phi, &poles.y[k]);
    poles_destroy(&poles);
    return ok;
}

bool rhmc_force(Term *term, Field *out, Error *error) {
    RhmcTerm *self = (RhmcTerm *)term;
    const RationalApprox *r = &self->rough;
    Poles poles;
    const bool ok = solve_with(self, solver_for_forces(&self->solver), &poles, r->poles, r->degree,
                               &self->phi, error);
    DiracForce sum = dirac_force_begin(&self->dirac, out);
    if (ok)
        poles_add_force(&poles, r, &sum);
    dirac_force_end(&sum);
    poles_destroy(&poles);
    return ok;
}

void rhmc_destroy(Term *term) {
    field_destroy(&((RhmcTerm *)term)->phi);
    free(term);
}
