#include "fermion/solve.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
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
    int columns, times;
    PerColumn source_norm2;
    Spinor r;     // b - D x, where it exists
    double worst; // of the relative residuals
} System;

static double ratio_of_norms(double numerator2, double denominator2) {
    const double ratio = numerator2 == 0 ? 0 : sqrt(numerator2 / denominator2);
    return isnan(ratio) ? INFINITY : ratio;
}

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

// The time slices on which |r| > tolerance |x|.
typedef struct {
    uint32_t *columns; // a bit for each, at each time
    PerColumn allowed; // the least |r| that one of them needs
    PerColumn norm2;   // of r on all of them
} Shortfall;

// Also reports the largest |r| / |x| of each column.
static void find_shortfall(const System *system, double tolerance, Shortfall *shortfall) {
    PerColumn *r2 = spinor_slice_norms(&system->r), *x2 = spinor_slice_norms(system->x);
    PerColumn *largest = &system->report->slice_residual;
    *shortfall = (Shortfall){shortfall->columns, all_columns(INFINITY)};
    *largest = all_columns(0);
    for (int t = 0; t < system->times; t++) {
        shortfall->columns[t] = 0;
        for (int column = 0; column < system->columns; column++) {
            const double ratio = ratio_of_norms(r2[t].of[column], x2[t].of[column]);
            largest->of[column] = fmax(largest->of[column], ratio);
            if (ratio <= tolerance)
                continue;
            shortfall->columns[t] |= 1U << column;
            shortfall->norm2.of[column] += r2[t].of[column];
            shortfall->allowed.of[column] =
                fmin(shortfall->allowed.of[column], tolerance * sqrt(x2[t].of[column]) / 2);
        }
    }
    free(r2);
    free(x2);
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
    const double tolerance = solver_slice_tolerance(system->settings);
    Shortfall shortfall = {allocate((size_t)system->times, sizeof(uint32_t))};
    bool ok = true;
    find_shortfall(system, tolerance, &shortfall);
    for (int pass = 0, stalls = 0; ok && pass < MAX_SLICE_PASSES && stalls < 2 &&
                                   has_gained(all_columns(INFINITY), shortfall.norm2);
         pass++) {
        const PerColumn before = shortfall.norm2;
        ok = correct_slices(system, &shortfall, error);
        find_shortfall(system, tolerance, &shortfall);
        stalls += !has_gained(before, shortfall.norm2);
    }
    for (int t = 0; system->report->missed_slices && t < system->times; t++)
        system->report->missed_slices[t] |= shortfall.columns[t] != 0;
    free(shortfall.columns);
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
                     .times = even->domain->lattice.size[3],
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
