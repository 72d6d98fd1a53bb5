#include "hmc/rhmc.h"

#include <math.h>
#include <stdlib.h>

#include "hmc/cost.h"

void rhmc_init(RhmcTerm *self, const TermMethods *methods, const Dirac *dirac,
               const TermSetup *setup) {
    *self = (RhmcTerm){.term = {.methods = methods,
                                .approximation = &self->approximation,
                                .solver = &self->solver},
                       .approximation = {.range = setup->factor.range},
                       .dirac = *dirac,
                       .solver = setup->settings->solver,
                       .phi = dirac_field(dirac, ODD, 1)};
}

void rhmc_describe(RhmcTerm *self, const RationalApprox *in_forces) {
    Approximation *own = &self->approximation;
    own->error = self->exact.error;
    snprintf(own->description, sizeof own->description,
             "on [%.3e, %.3e], degree %d with error %.1e, and degree %d with %.1e for forces",
             own->range.lowest, own->range.highest, self->exact.degree, self->exact.error,
             in_forces->degree, in_forces->error);
}

bool rhmc_solve(RhmcTerm *self, SolverSettings solver, Poles *poles, const double *shifts,
                int count, const Field *b, Error *error) {
    poles->is_weighted = self->solver.weigh_poles;
    SolveReport report = {0};
    const int bits = solver.precision == PRECISION_DOUBLE ? 64 : 32;
    const double started = usage_begin_solve(&self->dirac, bits);
    const bool ok = poles_solve(poles, &self->dirac, shifts, count, b, &solver, &report, error);
    const double cost = cost_of_solve(
        &self->dirac.quark, count > 1 ? bits : precision_bits(solver.precision), count, &report);
    usage_add_solve(&self->term.usage, &report, cost, started);
    return ok;
}

bool rhmc_action_of(RhmcTerm *self, const Field *phi, double *value, Spectrum *spectrum,
                    Error *error) {
    const RationalApprox *r = &self->exact;
    Poles poles = {.wants_spectrum = spectrum};
    poles_weigh(&poles, r, 0.5); // the error is of second order
    const bool ok = rhmc_solve(self, solver_for_actions(&self->solver), &poles, r->poles, r->degree,
                               phi, error);
    *value = ok ? poles_action(&poles, r, phi) : NAN;
    if (spectrum)
        *spectrum = poles.spectrum;
    poles_destroy(&poles);
    return ok;
}

bool rhmc_action(Term *term, double *value, Error *error) {
    RhmcTerm *self = (RhmcTerm *)term;
    return rhmc_action_of(self, &self->phi, value, NULL, error);
}

static bool find_force(RhmcTerm *self, ForceTarget out, bool is_rough, Error *error) {
    const RationalApprox *r = &self->rough;
    Poles poles = {0};
    poles_weigh(&poles, r, 1);
    const bool ok = rhmc_solve(self, solver_for_forces(&self->solver, is_rough, 1).x, &poles,
                               r->poles, r->degree, &self->phi, error);
    if (ok && out.action)
        *out.action = poles_action(&poles, r, &self->phi);
    DiracForce sum = dirac_force_begin(&self->dirac, out);
    if (ok)
        poles_add_force(&poles, r, &sum);
    dirac_force_end(&sum);
    poles_destroy(&poles);
    return ok;
}

bool rhmc_force(Term *term, ForceTarget out, Error *error) {
    return find_force((RhmcTerm *)term, out, false, error);
}

bool rhmc_rough_force(Term *term, ForceTarget out, Error *error) {
    return find_force((RhmcTerm *)term, out, true, error);
}

void rhmc_destroy(Term *term) {
    field_destroy(&((RhmcTerm *)term)->phi);
    free(term);
}
