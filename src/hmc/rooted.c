// One to four rooted flavours, det(M)^(flavours / 4) of a positive M, as an RHMC term whose R
// approximates the inverse of that power over all eigenvalues that M can have. In Hasenbusch's mass
// preconditioning, M is replaced by a ratio (M + a) / (M + b), or by M + a.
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

// Of that power of the term's operator, for a range of M + a. A ratio lies below 1 for any M. Only
// a shift of millions of times the mass misses the error, and the log states what was reached.
static RationalApprox fit(const Factor *factor, double power, Spectrum range, double error) {
    const double a = factor->shift * factor->shift, b = factor->next_shift * factor->next_shift;
    RationalApprox r;
    if (b > 0)
        range = (Spectrum){fmin(0.25, range.lowest / (range.lowest + b - a)), 1};
    rational_fit_power(&r, power, range.lowest, range.highest, error);
    return b > 0 ? rational_of_ratio(&r, a, b) : rational_shifted(&r, a);
}

Term *rooted_term(const TermSetup *setup) {
    const Dirac rescaled = dirac_rescaled(setup->dirac);
    const Factor *factor = &setup->factor;
    const double power = factor->flavours / 4.0;
    const double force_error = fmax(ACTION_ERROR, solver_rational_error(&setup->settings->solver));
    Rooted *self = allocate(1, sizeof *self);
    rhmc_init(&self->rhmc, &METHODS, &rescaled, setup);
    self->heatbath = fit(factor, power / 2, factor->range, ACTION_ERROR);
    self->rhmc.exact = fit(factor, -power, factor->range, ACTION_ERROR);
    self->rhmc.rough = fit(factor, -power, factor->typical, force_error);
    rhmc_describe(&self->rhmc, &self->rhmc.rough);
    return &self->rhmc.term;
}
