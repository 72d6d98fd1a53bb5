#include "hmc/rational.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "dirac/force.h"
#include "hmc/zolotarev.h"

// The relative error of R in the heatbath and the accept step. Forces may use a rougher one.
static const double ACTION_ERROR = 1e-11;

// That for staggered quarks, whose heatbath has an approximation of its own.
static const double STAGGERED_ERROR = 1e-12;

// How far a new range reaches beyond the spectrum. The degree grows only with its logarithm.
static const double MARGIN_BELOW = 10, MARGIN_ABOVE = 1.5;

typedef struct {
    Term term;
    Dirac dirac;
    SolverSettings solver;
    Field phi;
    Zolotarev exact, rough, heatbath; // the last only for staggered quarks
} Rational;

// y[k] = (M M^+ + shifts[k])^-1 b, through M_k = M + i sqrt(shifts[k]) gamma5. For
// staggered quarks M takes the place of M M^+, and M_k = M + shifts[k].
typedef struct {
    int count;
    Dirac diracs[MAX_DEGREE];
    Operator m[MAX_DEGREE];
    Field y[MAX_DEGREE];
} Poles;

static bool poles_solve(Poles *poles, Rational *self, const double *shifts, int count,
                        const Field *b, double tolerance, Error *error) {
    poles->count = count;
    for (int k = 0; k < count; k++) {
        poles->diracs[k] =
            dirac_shifted(&self->dirac, self->dirac.is_staggered ? shifts[k] : sqrt(shifts[k]));
        poles->m[k] = dirac_schur(&poles->diracs[k]);
        poles->y[k] = field_like(b);
    }
    SolverSettings solver = self->solver;
    solver.tolerance = tolerance;
    SolveReport report = {0};
    const double started =
        usage_begin_solve(&self->dirac, solver.precision == PRECISION_DOUBLE ? 64 : 32);
    const bool ok = solve_shifted(poles->m, shifts, count, poles->y, b, &solver, &report, error);
    usage_add_solve(&self->term.usage, &report, started);
    return ok;
}

static void poles_destroy(Poles *poles) {
    for (int k = 0; k < poles->count; k++)
        field_destroy(&poles->y[k]);
}

// phi = B eta, with B B^+ = 1 / R exactly. B is the product in zolotarev.h at the Hermitian
// q = M gamma5, for which (q + i shift)^-1 = gamma5 M_k^-1.
static bool refresh(Term *term, RandomStream stream, double *value, Error *error) {
    Rational *self = (Rational *)term;
    const Zolotarev *fit = &self->exact;
    Field eta = field_like(&self->phi), sum = field_like(&eta);
    field_gaussian(&eta, stream, M_SQRT1_2);
    *value = field_total_norm2(&eta);
    Poles poles;
    const bool ok =
        poles_solve(&poles, self, fit->zeros, fit->degree, &eta, self->solver.tolerance, error);
    field_zero(&sum);
    for (int k = 0; ok && k < fit->degree; k++) {
        operator_apply(&poles.m[k], &self->phi, &poles.y[k], ADJOINT);
        field_add(&sum, fit->roots[k], &self->phi);
    }
    site_matrix_apply((SiteMatrix){.twist = 1}, &self->phi, &sum);
    const PerColumn factor = all_columns(1 / sqrt(fit->scale));
    field_combine(&self->phi, factor, &eta, factor);
    poles_destroy(&poles);
    field_destroy(&sum);
    field_destroy(&eta);
    return ok;
}

// phi = B(M) eta, where B approximates 1 / sqrt(R).
static bool refresh_staggered(Term *term, RandomStream stream, double *value, Error *error) {
    Rational *self = (Rational *)term;
    const Zolotarev *fit = &self->heatbath;
    Field eta = field_like(&self->phi);
    field_gaussian(&eta, stream, M_SQRT1_2);
    *value = field_total_norm2(&eta);
    Poles poles;
    const bool ok =
        poles_solve(&poles, self, fit->poles, fit->degree, &eta, self->solver.tolerance, error);
    field_combine(&self->phi, all_columns(fit->scale), &eta, all_columns(0));
    for (int k = 0; ok && k < fit->degree; k++)
        field_add(&self->phi, fit->scale * fit->residues[k], &poles.y[k]);
    poles_destroy(&poles);
    field_destroy(&eta);
    return ok;
}

static bool action(Term *term, double *value, Error *error) {
    Rational *self = (Rational *)term;
    const Zolotarev *fit = &self->exact;
    Poles poles;
    const bool ok = poles_solve(&poles, self, fit->poles, fit->degree, &self->phi,
                                self->solver.tolerance, error);
    *value = fit->scale * fit->constant * field_total_norm2(&self->phi);
    for (int k = 0; ok && k < fit->degree; k++)
        *value += fit->scale * fit->residues[k] * field_real_dot(&self->phi, &poles.y[k]);
    poles_destroy(&poles);
    return ok;
}

// Each pole has dS = -2 residue Re(y^+ dM x), with x = M_k^+ y, or y / 2 for staggered quarks.
static bool force(Term *term, Field *out, Error *error) {
    Rational *self = (Rational *)term;
    const Zolotarev *fit = &self->rough;
    Poles poles;
    const bool ok = poles_solve(&poles, self, fit->poles, fit->degree, &self->phi,
                                self->solver.force_tolerance, error);
    Field x = field_like(&self->phi);
    DiracForce sum = dirac_force_begin(&self->dirac, out);
    for (int k = 0; ok && k < fit->degree; k++) {
        if (self->dirac.is_staggered)
            field_combine(&x, all_columns(0.5), &poles.y[k], all_columns(0));
        else
            operator_apply(&poles.m[k], &x, &poles.y[k], ADJOINT);
        dirac_force_add_schur(&sum, -2 * fit->scale * fit->residues[k], &poles.y[k], &x);
    }
    dirac_force_end(&sum);
    field_destroy(&x);
    poles_destroy(&poles);
    return ok;
}

static void describe(Rational *self) {
    const Spectrum range = self->term.range;
    self->term.approximation_error = self->exact.error;
    snprintf(self->term.approximation, sizeof self->term.approximation,
             "on [%.3e, %.3e], degree %d with error %.1e, and degree %d with %.1e for forces",
             range.lowest, range.highest, self->exact.degree, self->exact.error, self->rough.degree,
             self->rough.error);
}

static bool fit_range(Rational *self, Error *error) {
    const Spectrum range = self->term.range;
    const double force_error = fmax(ACTION_ERROR, self->solver.force_tolerance);
    if (!zolotarev_fit(&self->exact, range.lowest, range.highest, ACTION_ERROR) ||
        !zolotarev_fit(&self->rough, range.lowest, range.highest, force_error))
        return FAIL(error, STATUS_NUMERICAL, "no approximation of degree %d covers [%.2e, %.2e]",
                    MAX_DEGREE, range.lowest, range.highest);
    describe(self);
    return true;
}

// A rehearsal has no links. The degree grows only with the logarithm of the range, so a typical
// critical kappa serves.
static Spectrum guess_spectrum(const Rational *self) {
    const Spectrum given = self->term.range;
    if (given.lowest > 0)
        return (Spectrum){1.1 * given.lowest, given.highest / 1.1};
    const double gap = 1 - pow(self->dirac.kappa / (self->dirac.clover ? 0.14 : 0.16), 2);
    return (Spectrum){pow(fmax(gap, 0.01), 2), 3};
}

// The noise never changes, so the verdict on some links is the same before and after a restart.
static bool cover(Term *term, bool *widened, Error *error) {
    Rational *self = (Rational *)term;
    const Operator m = dirac_schur(&self->dirac);
    Field noise = field_like(&self->phi);
    field_gaussian(&noise, stream_for((RandomStream){0}, RANDOM_SPECTRUM, 0), 1);
    const bool ok =
        spectrum_estimate(&term->spectrum, &m, &noise, self->solver.max_iterations, error);
    field_destroy(&noise);
    if (device_is_rehearsing(self->phi.domain->device))
        term->spectrum = guess_spectrum(self);
    else if (!ok)
        return false;
    // A range that is still NaN covers nothing.
    const bool covers_low = term->range.lowest < term->spectrum.lowest / 1.01;
    const bool covers_high = term->range.highest > term->spectrum.highest * 1.01;
    *widened = !covers_low || !covers_high;
    if (!covers_low)
        term->range.lowest = term->spectrum.lowest / MARGIN_BELOW;
    if (!covers_high)
        term->range.highest = term->spectrum.highest * MARGIN_ABOVE;
    if (*widened && self->exact.degree) // the pooled work space is for the old degrees
        device_trim(self->phi.domain->device);
    return (!*widened && self->exact.degree) || fit_range(self, error);
}

static void destroy(Term *term) {
    field_destroy(&((Rational *)term)->phi);
    free(term);
}

static Rational *create(const TermMethods *methods, Dirac dirac, const SolverSettings *solver) {
    Rational *self = allocate(1, sizeof *self);
    *self = (Rational){{methods, .range = {NAN, NAN}}, dirac, *solver, dirac_field(&dirac, ODD, 1)};
    return self;
}

Term *rational_create(Dirac dirac, const SolverSettings *solver) {
    static const TermMethods METHODS = {refresh, action, force, destroy, .cover = cover};
    return &create(&METHODS, dirac, solver)->term;
}

// The limits on the mass leave no fit to fail. A heavy quark's range is widened, since a narrow one
// would crowd the nodes.
Term *rational_create_staggered(Dirac dirac, int flavours, const SolverSettings *solver) {
    static const TermMethods METHODS = {refresh_staggered, action, force, destroy};
    const double mass2 = dirac.scalar[EVEN] * dirac.scalar[ODD], power = flavours / 4.0;
    dirac.scalar[EVEN] = 1; // keeps the determinant, and makes M = mass^2 - H^2 / 4
    dirac.scalar[ODD] = mass2;
    Rational *self = create(&METHODS, dirac, solver);
    const Spectrum range = self->term.range = (Spectrum){mass2, fmax(mass2 + 16, 4 * mass2)};
    zolotarev_fit_power(&self->heatbath, power / 2, range.lowest, range.highest, STAGGERED_ERROR);
    zolotarev_fit_power(&self->exact, -power, range.lowest, range.highest, STAGGERED_ERROR);
    zolotarev_fit_power(&self->rough, -power, range.lowest, range.highest,
                        fmax(STAGGERED_ERROR, solver->force_tolerance));
    describe(self);
    return &self->term;
}
