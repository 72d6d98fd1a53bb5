// One flavour without a twisted mass, det(M M^+)^(1/2), as an RHMC term whose R is Zolotarev's
// approximation of the inverse square root. Its range follows the spectrum.
#include <math.h>

#include "base/memory.h"
#include "hmc/rhmc.h"

// The relative error of R in the heatbath and the accept step. Forces may use a rougher one.
static const double ACTION_ERROR = 1e-11;

// How far a new range reaches beyond the spectrum. The degree grows only with its logarithm.
static const double MARGIN_BELOW = 10, MARGIN_ABOVE = 1.5;

typedef struct {
    RhmcTerm rhmc;
    Spectrum typical;
} OneFlavour;

// phi = B eta, with B B^+ = 1 / R exactly. B is the product in src/rational/approximation.h at the
// Hermitian q = M gamma5, for which (q + i shift)^-1 = gamma5 M_k^-1.
static bool refresh(Term *term, RandomStream stream, double *value, Error *error) {
    RhmcTerm *self = (RhmcTerm *)term;
    const RationalApprox *r = &self->exact;
    Field eta = field_like(&self->phi), sum = field_like(&eta);
    field_gaussian(&eta, stream, M_SQRT1_2);
    *value = field_total_norm2(&eta);
    Poles poles;
    const bool ok = rhmc_solve(self, &poles, r->zeros, r->degree, &eta, error);
    field_zero(&sum);
    for (int k = 0; ok && k < r->degree; k++) {
        operator_apply(&poles.m[k], &self->phi, &poles.y[k], ADJOINT);
        field_axpy(&sum, r->roots[k], &self->phi);
    }
    site_matrix_apply((SiteMatrix){.twist = 1}, &self->phi, &sum);
    const PerColumn factor = all_columns(1 / sqrt(r->scale));
    field_axpby(&self->phi, factor, &eta, factor);
    poles_destroy(&poles);
    field_destroy(&sum);
    field_destroy(&eta);
    return ok;
}

static bool fit_range(RhmcTerm *self, Error *error) {
    const Spectrum range = self->approximation.range;
    const double force_error = fmax(ACTION_ERROR, self->solver.force_tolerance);
    if (!rational_fit_inverse_root(&self->exact, range.lowest, range.highest, ACTION_ERROR) ||
        !rational_fit_inverse_root(&self->rough, range.lowest, range.highest, force_error))
        return FAIL(error, STATUS_NUMERICAL, "no approximation of degree %d covers [%.2e, %.2e]",
                    MAX_DEGREE, range.lowest, range.highest);
    rhmc_describe(self);
    return true;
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
    if (!find_spectrum((OneFlavour *)term, error))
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
    return (!*widened && self->exact.degree) || fit_range(self, error);
}

static const TermMethods METHODS = {.refresh = refresh,
                                    .action = rhmc_action,
                                    .force = rhmc_force,
                                    .destroy = rhmc_destroy,
                                    .cover = cover};

Term *one_flavour_term(const TermSetup *setup) {
    OneFlavour *self = allocate(1, sizeof *self);
    rhmc_init(&self->rhmc, &METHODS, setup->dirac, setup);
    self->typical = setup->factor.typical;
    return &self->rhmc.term;
}
