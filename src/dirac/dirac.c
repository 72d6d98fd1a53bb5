#include "dirac/dirac.h"

#include <math.h>

// The first pass nearly always suffices; later ones remove rounding at the tightest tolerances.
enum { MAX_PASSES = 4 };

Dirac dirac_of(Hopping *hopping, const QuarkSettings *quark) {
    return (Dirac){hopping, quark->kappa};
}

void dirac_apply(const Dirac *dirac, Spinor *out, const Spinor *in, Adjoint adjoint) {
    for (Subset parity = EVEN; parity <= ODD; parity++)
        hopping_apply(dirac->hopping, &out->parity[parity], -dirac->kappa,
                      &in->parity[other_parity(parity)], adjoint, &in->parity[parity]);
}

// The even part that makes D psi, or D^+ psi, equal to `source` (NULL for 0) on the even sites.
static void complete_even(const Dirac *dirac, Field *even, const Field *odd, Adjoint adjoint,
                          const Field *source) {
    hopping_apply(dirac->hopping, even, dirac->kappa, odd, adjoint, source);
}

static void apply_schur(const void *context, Field *out, const Field *in, Adjoint adjoint) {
    const Dirac *dirac = context;
    Field even = field_on_other_parity(in);
    complete_even(dirac, &even, in, adjoint, NULL);
    hopping_apply(dirac->hopping, out, -dirac->kappa, &even, adjoint, in);
    field_destroy(&even);
}

Operator dirac_schur(const Dirac *dirac) {
    return (Operator){dirac, apply_schur};
}

// With x and y completed on the even sites, y^+ dM x = y^+ dD x = -kappa y^+ dH x.
void dirac_schur_force(const Dirac *dirac, Field *force, double factor, const Field *y,
                       const Field *x) {
    Spinor whole_x = {{field_on_other_parity(x), *x}}, whole_y = {{field_on_other_parity(y), *y}};
    complete_even(dirac, &whole_x.parity[EVEN], x, PLAIN, NULL);
    complete_even(dirac, &whole_y.parity[EVEN], y, ADJOINT, NULL);
    hopping_force(dirac->hopping, force, -dirac->kappa * factor, &whole_y, &whole_x);
    field_destroy(&whole_x.parity[EVEN]);
    field_destroy(&whole_y.parity[EVEN]);
}

// Solves D x = b to an absolute residual of `allowed` for each column:
// M x_o = b_o + kappa H b_e, and x_e = b_e + kappa H x_o.
static bool solve_through_schur(const Dirac *dirac, Spinor *x, const Spinor *b, PerColumn allowed,
                                SolverSettings settings, SolveReport *report, Error *error) {
    Field source = field_like(&b->parity[ODD]);
    hopping_apply(dirac->hopping, &source, dirac->kappa, &b->parity[EVEN], PLAIN, &b->parity[ODD]);
    const PerColumn norms = field_norm2(&source);
    settings.tolerance = 0.5;
    for (int column = 0; column < source.layout.columns; column++)
        settings.tolerance = fmin(settings.tolerance, allowed.of[column] / sqrt(norms.of[column]));
    const Operator schur = dirac_schur(dirac);
    const bool ok = solve(&schur, &x->parity[ODD], &source, &settings, report, error);
    complete_even(dirac, &x->parity[EVEN], &x->parity[ODD], PLAIN, &b->parity[EVEN]);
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
    if (worst <= settings->tolerance)
        return true;
    if (ok)
        error_set(error, STATUS_NUMERICAL, "rounding limits the solution");
    return FAIL_WITHIN(error, "true residual %.2e, solver.tolerance %.2e", worst,
                       settings->tolerance);
}
