#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/memory.h"
#include "bench/problems.h"
#include "formats/link.h"
#include "gauge/action.h"
#include "measure/propagator.h"

enum { TIMED_COLUMNS = 3, ALL_COLUMNS = 12 };

static const double BOUNDARY[] = {0, 0, 0, 1};
static const SourceField AT_ORIGIN = {{SOURCE_POINT}};

// Whole solves, from the source to the checked residual.
static bool time_columns(const Dirac *dirac, const SolverSettings *solver, BenchResult *result,
                         Error *error) {
    const Gauge *gauge = hopping_gauge(dirac->hopping);
    Spinor x = spinor_create(gauge, 1), b = spinor_create(gauge, 1);
    bool ok = true;
    for (int i = 1; ok && i <= TIMED_COLUMNS; i++) {
        SolveReport report = {0};
        ok = source_field_fill(&AT_ORIGIN, 11 * i / TIMED_COLUMNS, &b, error) &&
             dirac_solve(dirac, &x, &b, solver, &report, error);
        result->iterations += (double)report.iterations[0] / TIMED_COLUMNS;
        result->residual = fmax(result->residual, report.residual.of[0]);
    }
    spinor_destroy(&x);
    spinor_destroy(&b);
    return ok;
}

// As `lqcd invert` does it, pion included.
static bool time_propagator(const Dirac *dirac, const SolverSettings *solver, BenchResult *result,
                            Error *error) {
    const Lattice *lattice = &hopping_gauge(dirac->hopping)->domain->lattice;
    const PropagatorTask task = {dirac, &AT_ORIGIN, solver, result->batch};
    PropagatorResult found = {.pion = allocate((size_t)lattice->size[3], sizeof(double))};
    const bool ok = propagator_compute(&task, &found, error);
    for (int column = 0; column < ALL_COLUMNS; column++) {
        result->iterations += (double)found.report.iterations[column] / ALL_COLUMNS;
        result->residual = fmax(result->residual, found.report.residual.of[column]);
    }
    free(found.pion);
    return ok;
}

// A rough solve comes first, to build and tune the kernels.
static bool time_solver(Gauge *gauge, const QuarkSettings *quark, SolverSettings solver,
                        BenchResult *result, Error *error) {
    Hopping *hopping = hopping_create(gauge, BOUNDARY);
    Dirac dirac = dirac_create(hopping, quark);
    const bool alone = result->columns == 1;
    BenchResult rough = *result;
    solver.tolerance = 1e-3;
    bool ok = (alone ? time_columns : time_propagator)(&dirac, &solver, &rough, error);
    solver.tolerance = 1e-10;
    const double started = clock_seconds();
    ok = ok && (alone ? time_columns : time_propagator)(&dirac, &solver, result, error);
    result->seconds = (clock_seconds() - started) / (alone ? TIMED_COLUMNS : ALL_COLUMNS);
    dirac_destroy(&dirac);
    hopping_destroy(hopping);
    return ok;
}

typedef struct {
    const QuarkSettings *quark;
    const SolverSettings *solver;
    int batch;
} Row;

static void rehearse(Domain *domain, const void *context) {
    const Row *row = context;
    Gauge *gauge = gauge_create(domain, LINK_COLOURS);
    gauge_loops(gauge);
    time_solver(gauge, row->quark, *row->solver, &(BenchResult){.batch = row->batch}, &(Error){0});
    gauge_destroy(gauge);
}

static bool add_row(Gauge *gauge, double kappa, SolverSettings solver, int columns,
                    BenchResults *results, Error *error) {
    Domain *domain = gauge->domain;
    const QuarkSettings quark = {.kappa = kappa};
    Row row = {&quark, &solver, 1};
    if (columns > 1)
        propagator_choose_batch(domain, (Work){rehearse, &row}, &row.batch);
    BenchResult result = {PROBLEM_SOLVE,
                          .bits = precision_bits(solver.precision),
                          .columns = columns,
                          .batch = row.batch,
                          .method = SOLVER_METHODS[solver.method],
                          .kappa = kappa,
                          .plaquette = gauge_loops(gauge).plaquette};
    device_trim(domain->device);
    if (!time_solver(gauge, &quark, solver, &result, error))
        return false;
    result.device_bytes = device_memory_use(domain->device).taken;
    results_add(results, domain, result);
    return true;
}

bool bench_solve(Gauge *gauge, double kappa, Rows rows, BenchResults *results, Error *error) {
    static const SolverMethod METHODS[] = {METHOD_BICGSTAB, METHOD_CG};
    static const SolverPrecision PRECISIONS[] = {PRECISION_DOUBLE, PRECISION_SINGLE,
                                                 PRECISION_MIXED, PRECISION_MIXED};
    bool ok = true;
    for (int i = 0; ok && i < 8; i++) {
        const SolverSettings solver = {METHODS[i / 4], PRECISIONS[i % 4], .tolerance = 1e-10,
                                       .max_iterations = 50000, .slice_tolerance = NAN};
        const int columns = i % 4 == 3 ? ALL_COLUMNS : 1;
        if (rows_include(rows, precision_bits(solver.precision), columns) &&
            (rows.method < 0 || rows.method == (int)solver.method))
            ok = add_row(gauge, kappa, solver, columns, results, error);
    }
    return ok;
}
