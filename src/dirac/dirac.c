#include "dirac/dirac.h"

#include <math.h>

// The first pass nearly always suffices; later ones remove rounding at the tightest tolerances.
enum { MAX_PASSES = 4 };

Dirac dirac_create(Hopping *hopping, const QuarkSettings *quark) {
    const double twist = 2 * quark->kappa * quark->mu;
    Dirac dirac = {hopping, NULL, quark->kappa, {twist, twist}};
    if (quark->csw != 0)
        dirac.clover = clover_create(hopping_gauge(hopping), quark->kappa * quark->csw, twist);
    return dirac;
}

void dirac_destroy(Dirac *dirac) {
    clover_destroy(dirac->clover);
}

Dirac dirac_shifted(const Dirac *dirac, double shift) {
    Dirac shifted = *dirac;
    shifted.twist[ODD] += shift;
    return shifted;
}

// A, on the sites and in the precision of a field.
static SiteMatrix site_term(const Dirac *dirac, const Field *psi) {
    const double twist = dirac->twist[psi->subset];
    if (dirac->clover)
        return (SiteMatrix){0, twist, clover_blocks(dirac->clover, psi->layout.bits, psi->subset)};
    return (SiteMatrix){1, twist};
}

static SiteMatrix even_inverse(const Dirac *dirac, int bits) {
    const double twist = dirac->twist[EVEN];
    if (dirac->clover)
        return (SiteMatrix){.blocks = clover_even_inverse(dirac->clover, bits)};
    return (SiteMatrix){1 / (1 + twist * twist), -twist / (1 + twist * twist)};
}

void dirac_prepare(const Dirac *dirac, int bits) {
    hopping_prepare(dirac->hopping, bits);
    even_inverse(dirac, bits);
    if (dirac->clover)
        clover_blocks(dirac->clover, bits, ODD);
}

// A here - kappa H there
static Hop rows(const Dirac *dirac, const Field *here, const Field *there) {
    return (Hop){-dirac->kappa, there, here, SITE_ON_DIAGONAL, site_term(dirac, here)};
}

// A^-1 (source + kappa H odd)
static Hop even_part(const Dirac *dirac, const Field *odd, const Field *source) {
    return (Hop){dirac->kappa, odd, source, SITE_ON_RESULT, even_inverse(dirac, odd->layout.bits)};
}

void dirac_apply(const Dirac *dirac, Spinor *out, const Spinor *in, Adjoint adjoint) {
    for (Subset here = EVEN; here <= ODD; here++)
        hopping_apply(dirac->hopping, &out->parity[here],
                      rows(dirac, &in->parity[here], &in->parity[other_parity(here)]), adjoint);
}

void dirac_complete_even(const Dirac *dirac, Field *even, const Field *odd, Adjoint adjoint,
                         const Field *source) {
    hopping_apply(dirac->hopping, even, even_part(dirac, odd, source), adjoint);
}

static void apply_schur(const void *context, Field *out, const Field *in, Adjoint adjoint,
                        Finish finish) {
    const Dirac *dirac = context;
    Field even = field_on_other_parity(in);
    Hop there = even_part(dirac, in, NULL), back = rows(dirac, in, &even);
    there.finish.states = finish.states;
    back.finish = finish;
    hopping_apply(dirac->hopping, &even, there, adjoint);
    hopping_apply(dirac->hopping, out, back, adjoint);
    field_destroy(&even);
}

Operator dirac_schur(const Dirac *dirac) {
    return (Operator){dirac, apply_schur, .needs_cg = dirac->twist[ODD] != 0};
}

// Solves D x = b to an absolute residual of `allowed` for each column:
// M x_o = b_o + kappa H A^-1 b_e, and x_e = A^-1 (b_e + kappa H x_o).
static bool solve_through_schur(const Dirac *dirac, Spinor *x, const Spinor *b, PerColumn allowed,
                                SolverSettings settings, SolveReport *report, Error *error) {
    Field source = field_like(&b->parity[ODD]);
    site_matrix_apply(even_inverse(dirac, 64), &x->parity[EVEN], &b->parity[EVEN]);
    hopping_apply(dirac->hopping, &source, (Hop){dirac->kappa, &x->parity[EVEN], &b->parity[ODD]},
                  PLAIN);
    const PerColumn norms = field_norm2(&source);
    settings.tolerance = 0.5;
    for (int column = 0; column < source.layout.columns; column++)
        settings.tolerance = fmin(settings.tolerance, allowed.of[column] / sqrt(norms.of[column]));
    const Operator schur = dirac_schur(dirac);
    const bool ok = solve(&schur, &x->parity[ODD], &source, &settings, report, error);
    dirac_complete_even(dirac, &x->parity[EVEN], &x->parity[ODD], PLAIN, &b->parity[EVEN]);
    field_destroy(&source);
    return ok;
}

// r = b - D x. Stores |r| / |b| in the report, and returns the largest.
static double measure_residual(const Dirac *dirac, Spinor *r, const Spinor *x, const Spinor *b,
                               PerColumn source_norm2, SolveReport *report) {
    dirac_apply(dirac, r, x, PLAIN);
    for (Subset parity = EVEN; parity <= ODD; parity++)
        field_combine(&r->parity[parity], all_columns(1), &b->parity[parity], all_columns(-1));
    const PerColumn norm2 = spinor_norm2(r);
    double largest = 0;
    for (int column = 0; column < b->parity[ODD].layout.columns; column++) {
        const double ratio = norm2.of[column] == 0 ? 0 : norm2.of[column] / source_norm2.of[column];
        report->residual.of[column] = sqrt(ratio);
        largest = isnan(ratio) ? INFINITY : fmax(largest, sqrt(ratio));
    }
    return largest;
}

// x += D^-1 r
static bool refine(const Dirac *dirac, Spinor *x, const Spinor *r, PerColumn allowed,
                   const SolverSettings *settings, SolveReport *report, Error *error) {
    Spinor correction = {{field_like(&x->parity[EVEN]), field_like(&x->parity[ODD])}};
    const bool ok = solve_through_schur(dirac, &correction, r, allowed, *settings, report, error);
    for (Subset parity = EVEN; parity <= ODD; parity++)
        field_add(&x->parity[parity], 1, &correction.parity[parity]);
    spinor_destroy(&correction);
    return ok;
}

bool dirac_solve(const Dirac *dirac, Spinor *x, const Spinor *b, const SolverSettings *settings,
                 SolveReport *report, Error *error) {
    const PerColumn source_norm2 = spinor_norm2(b);
    PerColumn allowed;
    for (int column = 0; column < MAX_COLUMNS; column++)
        allowed.of[column] = settings->tolerance * sqrt(source_norm2.of[column]);
    bool ok = solve_through_schur(dirac, x, b, allowed, *settings, report, error);
    Spinor r = {{field_like(&b->parity[EVEN]), field_like(&b->parity[ODD])}};
    double worst = measure_residual(dirac, &r, x, b, source_norm2, report);
    for (int pass = 1; ok && worst > settings->tolerance && pass < MAX_PASSES; pass++) {
        ok = refine(dirac, x, &r, allowed, settings, report, error);
        worst = measure_residual(dirac, &r, x, b, source_norm2, report);
    }
    spinor_destroy(&r);
    if (!ok && error->status == STATUS_PAUSED)
        return false;
    if (worst <= settings->tolerance)
        return true;
    if (ok)
        error_set(error, STATUS_NUMERICAL, "rounding limits the solution");
    return FAIL_WITHIN(error, "true residual %.2e, solver.tolerance %.2e", worst,
                       settings->tolerance);
}
