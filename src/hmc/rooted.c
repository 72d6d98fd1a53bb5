// One to four rooted flavours, det(M)^(flavours / 4) of a positive M, as an RHMC term whose R
// approximates the inverse of that power over all eigenvalues that M can have.
#include <math.h>

#include "base/memory.h"
#include "hmc/rhmc.h"

// The relative error of R in the accept step, and of the heatbath's own approximation.
static const double ACTION_ERROR = 1e-12;

typedef struct {
    RhmcTerm rhmc;
    RationalApprox heatbath; // of 1 / sqrt(R)
} Rooted;

// phi = R(M)^(-1/2) eta
static bool refresh(Term *term, RandomStream stream, double *value, Error *error) {
    RhmcTerm *self = (RhmcTerm *)term;
    const RationalApprox *b = &((Rooted *)term)->heatbath;
    Field eta = field_like(&self->phi);
    field_gaussian(&eta, stream, M_SQRT1_2);
    *value = field_total_norm2(&eta);
    Poles poles = {0};
    poles_weigh(&poles, b, 1);
    const bool ok = rhmc_solve(self, self->solver.action, &poles, b->poles, b->degree, &eta, error);
    field_axpby(&self->phi, all_columns(b->scale), &eta, all_columns(0));
    for (int k = 0; ok && k < b->degree; k++)
        field_axpy(&self->phi, b->scale * b->residues[k], &poles.y[k]);
    poles_destroy(&poles);
    field_destroy(&eta);
    return ok;
}

static const TermMethods METHODS = {.refresh = refresh,
                                    .action = rhmc_action,
                                    .force = rhmc_force,
                                    .rough_force = rhmc_rough_force,
                                    .destroy = rhmc_destroy};

// The limits on a quark's mass leave no fit to fail.
Term *rooted_term(const TermSetup *setup) {
    const Dirac rescaled = dirac_rescaled(setup->dirac);
    const Spectrum range = setup->factor.range;
    const double power = setup->factor.flavours / 4.0;
    const double force_error = fmax(ACTION_ERROR, solver_rational_error(&setup->settings->solver));
    Rooted *self = allocate(1, sizeof *self);
    rhmc_init(&self->rhmc, &METHODS, &rescaled, setup);
    rational_fit_power(&self->heatbath, power / 2, range.lowest, range.highest, ACTION_ERROR);
    rational_fit_power(&self->rhmc.exact, -power, range.lowest, range.highest, ACTION_ERROR);
    rational_fit_power(&self->rhmc.rough, -power, range.lowest, range.highest, force_error);
    rhmc_describe(&self->rhmc, &self->rhmc.rough);
    return &self->rhmc.term;
}
