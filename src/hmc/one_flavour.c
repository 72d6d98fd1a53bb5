// One flavour without a twisted mass, or a doublet, det(M M^+)^(1/2), as an RHMC term whose R is
// Zolotarev's approximation of the inverse square root. Its range follows the spectrum.
//
// The forces' approximation is a product, whose factors with larger poles can go to terms with
// pseudofermions of their own (Luescher and Schaefer, arXiv:1206.2809). If their product is H, this
// term keeps R / H, so that all terms together are exact whatever the forces' degree.
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "hmc/rhmc.h"

// The relative error of R in the heatbath and the accept step. Forces may use a rougher one.
static const double ACTION_ERROR = 1e-11;

// How far a new range reaches beyond the spectrum. The degree grows only with its logarithm.
static const double MARGIN_BELOW = 10, MARGIN_ABOVE = 1.5;

// The spectrum that a solve shows is trusted if the range reaches this far beyond it.
static const double TRUSTED_BELOW = 1.5, TRUSTED_ABOVE = 1.05;

typedef struct {
    RhmcTerm rhmc;
    Spectrum typical;
    double unit;                      // a pole is the square of this times its shift
    double split;                     // the pole from which on other terms take over
    RationalApprox in_forces, others; // of all terms together, and H
    Spectrum seen;                    // by the last action's solve
    uint64_t seen_version;            // of the links then
} OneFlavour;

typedef struct {
    RhmcTerm rhmc;
    const OneFlavour *whole;
    double lowest, highest; // of its poles
} PoleGroup;

// v = B v, with B B^+ = 1 / R exactly. B is the product in src/rational/approximation.h at the
// Hermitian q = M gamma5 tau1, for which (q + i shift)^-1 = gamma5 tau1 M_k^-1.
static bool apply_root(RhmcTerm *self, const RationalApprox *r, Field *v, Error *error) {
    if (!r->degree)
        return true;
    Poles poles = {0};
    memcpy(poles.weights, r->roots, sizeof poles.weights);
    const bool ok = rhmc_solve(self, self->solver.action, &poles, r->zeros, r->degree, v, error);
    Field sum = field_like(v), image = field_like(v);
    field_zero(&sum);
    for (int k = 0; ok && k < r->degree; k++) {
        operator_apply(&poles.m[k], &image, &poles.y[k], ADJOINT);
        field_axpy(&sum, r->roots[k], &image);
    }
    site_matrix_apply((SiteMatrix){.mixed_twist = 1}, dirac_gauge(&self->dirac)->colours, &image,
                      &sum);
    const PerColumn factor = all_columns(1 / sqrt(r->scale));
    field_axpby(v, factor, &image, factor);
    poles_destroy(&poles);
    field_destroy(&image);
    field_destroy(&sum);
    return ok;
}

// phi = B eta, for the action phi^+ R phi.
static bool draw(RhmcTerm *self, RandomStream stream, double *value, Error *error) {
    field_gaussian(&self->phi, stream, M_SQRT1_2);
    *value = field_total_norm2(&self->phi);
    return apply_root(self, &self->exact, &self->phi, error);
}

static bool refresh(Term *term, RandomStream stream, double *value, Error *error) {
    OneFlavour *self = (OneFlavour *)term;
    const RationalApprox undone = rational_reciprocal(&self->others);
    return draw(&self->rhmc, stream, value, error) &&
           apply_root(&self->rhmc, &undone, &self->rhmc.phi, error);
}

// phi^+ (R / H) phi = chi^+ R chi, with chi = B_H phi.
static bool action(Term *term, double *value, Error *error) {
    OneFlavour *self = (OneFlavour *)term;
    Field chi = field_like(&self->rhmc.phi);
    field_copy(&chi, &self->rhmc.phi);
    const bool ok = apply_root(&self->rhmc, &self->others, &chi, error) &&
                    rhmc_action_of(&self->rhmc, &chi, value, &self->seen, error);
    self->seen_version = ok ? dirac_gauge(&self->rhmc.dirac)->version : 0;
    field_destroy(&chi);
    return ok;
}

static bool fit_range(OneFlavour *self, Error *error) {
    RhmcTerm *rhmc = &self->rhmc;
    const Spectrum range = rhmc->approximation.range;
    const double force_error = fmax(ACTION_ERROR, solver_rational_error(&rhmc->solver));
    if (!rational_fit_inverse_root(&rhmc->exact, range.lowest, range.highest, ACTION_ERROR) ||
        !rational_fit_inverse_root(&self->in_forces, range.lowest, range.highest, force_error))
        return FAIL(error, STATUS_NUMERICAL, "no approximation of degree %d covers [%.2e, %.2e]",
                    MAX_DEGREE, range.lowest, range.highest);
    rhmc->rough = rational_part(&self->in_forces, 0, self->split);
    self->others = rational_part(&self->in_forces, self->split, INFINITY);
    rhmc_describe(rhmc, &self->in_forces);
    rhmc->approximation.pole_count = self->in_forces.degree;
    for (int k = 0; k < self->in_forces.degree; k++)
        rhmc->approximation.pole_shifts[k] = sqrt(self->in_forces.poles[k]) / self->unit;
    return true;
}

// Whether the action's solve on these links has shown a spectrum that Lanczos would find covered.
static bool has_seen_enough(const OneFlavour *self) {
    const Spectrum range = self->rhmc.approximation.range;
    return self->seen_version == dirac_gauge(&self->rhmc.dirac)->version &&
           self->seen.lowest > TRUSTED_BELOW * range.lowest &&
           self->seen.highest < range.highest / TRUSTED_ABOVE;
}

// The noise never changes, so the verdict on some links is the same before and after a restart. A
// rehearsal has no links, and guesses.
static bool find_spectrum(OneFlavour *self, Error *error) {
    Approximation *own = &self->rhmc.approximation;
    const Operator m = dirac_schur(&self->rhmc.dirac);
    Field noise = field_like(&self->rhmc.phi);
    field_gaussian(&noise, stream_for((RandomStream){0}, RANDOM_SPECTRUM, 0), 1);
    const bool ok = spectrum_estimate(&own->spectrum, &m, &noise,
                                      self->rhmc.solver.action.max_iterations, error);
    field_destroy(&noise);
    if (!device_is_rehearsing(self->rhmc.phi.domain->device))
        return ok;
    const Spectrum within = {1.1 * own->range.lowest, own->range.highest / 1.1};
    own->spectrum = within.lowest > 0 ? within : self->typical;
    return true;
}

static bool cover(Term *term, bool *widened, Error *error) {
    RhmcTerm *self = (RhmcTerm *)term;
    OneFlavour *own = (OneFlavour *)term;
    if (has_seen_enough(own))
        self->approximation.spectrum = own->seen;
    else if (!find_spectrum(own, error))
        return false;
    Spectrum *range = &self->approximation.range;
    const Spectrum spectrum = self->approximation.spectrum;
    // A range that is still NaN covers nothing.
    const bool covers_low = range->lowest < spectrum.lowest / 1.01;
    const bool covers_high = range->highest > spectrum.highest * 1.01;
    *widened = !covers_low || !covers_high;
    if (!covers_low)
        range->lowest = spectrum.lowest / MARGIN_BELOW;
    if (!covers_high)
        range->highest = spectrum.highest * MARGIN_ABOVE;
    if (*widened && self->exact.degree) // the pooled work space is for the old degrees
        device_trim(self->phi.domain->device);
    return (!*widened && self->exact.degree) || fit_range(own, error);
}

static const TermMethods METHODS = {.refresh = refresh,
                                    .action = action,
                                    .force = rhmc_force,
                                    .rough_force = rhmc_rough_force,
                                    .destroy = rhmc_destroy,
                                    .cover = cover};

Term *one_flavour_term(const TermSetup *setup) {
    const Factor *factor = &setup->factor;
    OneFlavour *self = allocate(1, sizeof *self);
    rhmc_init(&self->rhmc, &METHODS, setup->dirac, setup);
    self->typical = factor->typical;
    self->unit = factor->unit;
    self->split = pow(factor->unit * factor->next_shift, 2);
    return &self->rhmc.term;
}

// The range may have changed since the last trajectory.
static bool refresh_group(Term *term, RandomStream stream, double *value, Error *error) {
    PoleGroup *self = (PoleGroup *)term;
    self->rhmc.exact = self->rhmc.rough =
        rational_part(&self->whole->in_forces, self->lowest, self->highest);
    return draw(&self->rhmc, stream, value, error);
}

static const TermMethods GROUP_METHODS = {.refresh = refresh_group,
                                          .action = rhmc_action,
                                          .force = rhmc_force,
                                          .rough_force = rhmc_rough_force,
                                          .destroy = rhmc_destroy};

Term *pole_group_term(const TermSetup *setup) {
    const Factor *factor = &setup->factor;
    PoleGroup *self = allocate(1, sizeof *self);
    rhmc_init(&self->rhmc, &GROUP_METHODS, setup->dirac, setup);
    self->rhmc.term.approximation = NULL;
    self->whole = (const OneFlavour *)setup->whole;
    self->lowest = pow(factor->unit * factor->shift, 2);
    self->highest = pow(factor->unit * factor->next_shift, 2);
    return &self->rhmc.term;
}
