#include "fermion/solve.h"

#include <math.h>

#include "fermion/kind.h"
#include "fermion/shortfall.h"
#include "field/columns.h"

// The first pass nearly always suffices; later ones remove rounding at the tightest tolerances.
enum { MAX_PASSES = 4 };

// A pass over the time slices gains up to DEEPEST_FALL, and they may span the range of a double.
enum { MAX_SLICE_PASSES = 64 };
static const double DEEPEST_FALL = 1e-10;

bool dirac_solve_schur(const Dirac *dirac, LinearSystem system, SolveReport *report, Error *error) {
    const Operator m = dirac_schur(dirac);
    const SchurSolver own = dirac->solver;
    return own.solve ? own.solve(own.context, dirac, system, report, error)
                     : solve_system(&m, system, report, error);
}

typedef struct {
    const Dirac *dirac;
    Spinor *x;
    const Spinor *b;
    const SolverSettings *settings;
    SolveReport *report;
    int columns;
    PerColumn source_norm2;
    Spinor r;     // b - D x, where it exists
    double worst; // of the relative residuals
} System;

// Solves M x = b to an absolute residual of `allowed` for each column, but no further than the
// relative one `deepest`.
static bool solve_schur(const System *system, Field *x, const Field *b, PerColumn allowed,
                        double deepest, Error *error) {
    const PerColumn norms = field_norm2(b);
    SolverSettings settings = *system->settings;
    settings.tolerance = 0.5;
    for (int column = 0; column < system->columns; column++)
        settings.tolerance = fmin(settings.tolerance, allowed.of[column] / sqrt(norms.of[column]));
    settings.tolerance = fmax(settings.tolerance, deepest);
    return dirac_solve_schur(system->dirac, (LinearSystem){x, b, &settings}, system->report, error);
}

// x = D^-1 b, for a source that may be a residual.
static bool solve_through_schur(const System *system, Spinor *x, const Spinor *b, Error *error) {
    PerColumn allowed;
    for (int column = 0; column < MAX_COLUMNS; column++)
        allowed.of[column] = system->settings->tolerance * sqrt(system->source_norm2.of[column]);
    Field source = field_like(&b->parity[ODD]);
    dirac_schur_source(system->dirac, &source, b, &x->parity[EVEN]);
    const bool ok = solve_schur(system, &x->parity[ODD], &source, allowed,
                                system->dirac->least_tolerance, error);
    dirac_complete_even(system->dirac, &x->parity[EVEN], &x->parity[ODD], PLAIN, &b->parity[EVEN]);
    field_destroy(&source);
    return ok;
}

static void measure_residual(System *system) {
    spinor_destroy(&system->r);
    system->r = spinor_like(system->b);
    dirac_apply(system->dirac, &system->r, system->x, PLAIN);
    for (Subset parity = EVEN; parity <= ODD; parity++)
        field_axpby(&system->r.parity[parity], all_columns(1), &system->b->parity[parity],
                    all_columns(-1));
    const PerColumn norm2 = spinor_norm2(&system->r);
    system->worst = 0;
    for (int column = 0; column < system->columns; column++) {
        const double residual = ratio_of_norms(norm2.of[column], system->source_norm2.of[column]);
        system->report->residual.of[column] = residual;
        system->worst = fmax(system->worst, residual);
    }
}

// x += D^-1 r, until the tolerance is met.
static bool refine(System *system, Error *error) {
    bool ok = true;
    for (int pass = 1; ok && system->worst > system->settings->tolerance && pass < MAX_PASSES;
         pass++) {
        Spinor correction = spinor_like(system->x);
        ok = solve_through_schur(system, &correction, &system->r, error);
        for (Subset parity = EVEN; parity <= ODD; parity++)
            field_axpy(&system->x->parity[parity], 1, &correction.parity[parity]);
        spinor_destroy(&correction);
        measure_residual(system);
    }
    return ok;
}

static void find_shortfall(const System *system, Shortfall *shortfall) {
    shortfall_find(shortfall, &system->r, system->x, system->settings, system->report);
}

// Near the source, mere rounding exceeds the whole solution of a heavy quark far from it. So this
// solves for the residual on just the slices that fall short. On the even sites there is none.
static bool correct_slices(System *system, const Shortfall *shortfall, Error *error) {
    Field *x = system->x->parity, *r = system->r.parity;
    field_destroy(&r[EVEN]);
    field_keep_slices(&r[ODD], shortfall->columns);
    Field correction = field_like(&r[ODD]);
    const bool ok = solve_schur(system, &correction, &r[ODD], shortfall->allowed,
                                fmax(DEEPEST_FALL, system->settings->tolerance), error);
    if (ok) {
        field_axpy(&x[ODD], 1, &correction);
        dirac_complete_even(system->dirac, &x[EVEN], &x[ODD], PLAIN, &system->b->parity[EVEN]);
    }
    field_destroy(&correction);
    measure_residual(system);
    return ok && refine(system, error);
}

static bool has_gained(PerColumn before, PerColumn now) {
    for (int column = 0; column < MAX_COLUMNS; column++)
        if (now.of[column] > 0 && now.of[column] < before.of[column] / 2)
            return true;
    return false;
}

// A correction may push another slice just over the bound, so one pass without a gain is forgiven.
static bool settle_slices(System *system, Error *error) {
    Shortfall shortfall = {0};
    bool ok = true;
    find_shortfall(system, &shortfall);
    for (int pass = 0, stalls = 0; ok && pass < MAX_SLICE_PASSES && stalls < 2 &&
                                   has_gained(all_columns(INFINITY), shortfall.norm2);
         pass++) {
        const PerColumn before = shortfall.norm2;
        ok = correct_slices(system, &shortfall, error);
        find_shortfall(system, &shortfall);
        stalls += !has_gained(before, shortfall.norm2);
    }
    shortfall_conclude(&shortfall, system->report);
    return ok;
}

bool dirac_solve(const Dirac *dirac, Spinor *x, const Spinor *b, const SolverSettings *settings,
                 SolveReport *report, Error *error) {
    const Field *even = &b->parity[EVEN];
    System system = {.dirac = dirac,
                     .x = x,
                     .b = b,
                     .settings = settings,
                     .report = report,
                     .columns = even->layout.columns,
                     .source_norm2 = spinor_norm2(b)};
    bool ok = solve_through_schur(&system, x, b, error);
    measure_residual(&system);
    ok = ok && refine(&system, error);
    const bool is_paused = !ok && error->status == STATUS_PAUSED;
    if (!is_paused && system.worst <= settings->tolerance)
        ok = settle_slices(&system, error);
    spinor_destroy(&system.r);
    if (!ok && error->status == STATUS_PAUSED)
        return false;
    if (system.worst <= settings->tolerance)
        return true;
    if (isinf(system.worst))
        return FAIL(error, STATUS_NUMERICAL,
                    "the solution is not finite; the source may be too large, or fat or smeared "
                    "links singular");
    if (ok)
        error_set(error, STATUS_NUMERICAL, "rounding limits the solution");
    return FAIL_WITHIN(error, "true residual %.2e, solver.tolerance %.2e", system.worst,
                       settings->tolerance);
}

static void copy_column(Spinor *y, int to, const Spinor *x, int from) {
    for (Subset parity = EVEN; parity <= ODD; parity++)
        field_copy_column(&y->parity[parity], to, &x->parity[parity], from);
}

static void add_column_report(SolveReport *report, int column, const SolveReport *own) {
    report->iterations[column] += own->iterations[0];
    report->residual.of[column] = own->residual.of[0];
    report->slice_residual.of[column] = own->slice_residual.of[0];
    report->restarts += own->restarts;
    report->fallbacks += own->fallbacks;
}

bool quark_solve(const Dirac *dirac, QuarkSystem system, SolveReport *report, Error *error) {
    if (!dirac->kind->solve)
        return dirac_solve(dirac, system.x, system.b, system.settings, report, error);
    Spinor x = dirac_spinor(dirac, 1), b = dirac_spinor(dirac, 1);
    const QuarkSystem single = {&x, &b, system.settings, system.midpoint};
    bool ok = true;
    for (int column = 0; ok && column < system.b->parity[EVEN].layout.columns; column++) {
        SolveReport own = {.missed_slices = report->missed_slices};
        copy_column(&b, 0, system.b, column);
        ok = dirac->kind->solve(dirac, single, &own, error);
        copy_column(system.x, column, &x, 0);
        add_column_report(report, column, &own);
    }
    spinor_destroy(&x);
    spinor_destroy(&b);
    return ok;
}
