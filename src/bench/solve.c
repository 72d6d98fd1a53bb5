#include <string.h>

#include "base/clock.h"
#include "bench/problems.h"
#include "dirac/dirac.h"
#include "gauge/action.h"
#include "measure/source.h"

enum { TIMED_COLUMNS = 3 };

// Times whole solves, from the source to the checked residual. One more before them builds kernels.
static bool time_columns(const Dirac *dirac, const SolverSettings *solver, BenchResult *result,
                         Error *error) {
    const Gauge *gauge = hopping_gauge(dirac->hopping);
    Spinor x = spinor_create(gauge, 1), b = spinor_create(gauge, 1);
    bool ok = true;
    for (int column = 0; ok && column <= TIMED_COLUMNS; column++) {
        SolveReport report = {0};
        const double started = clock_seconds(), weight = column ? 1.0 / TIMED_COLUMNS : 0;
        source_fill(&(SourceSettings){SOURCE_POINT}, 11 * column / TIMED_COLUMNS, &b);
        ok = dirac_solve(dirac, &x, &b, solver, &report, error);
        result->seconds += weight * (clock_seconds() - started);
        result->iterations += weight * report.iterations[0];
        if (report.residual.of[0] > result->residual)
            result->residual = report.residual.of[0];
    }
    spinor_destroy(&x);
    spinor_destroy(&b);
    return ok;
}

static bool time_solver(Gauge *gauge, double kappa, const SolverSettings *solver,
                        BenchResults *results, Error *error) {
    Domain *domain = gauge->domain;
    BenchResult result = {PROBLEM_SOLVE,  .bits = solver->precision == PRECISION_MIXED ? 32 : 64,
                          .columns = 1,   .method = SOLVER_METHODS[solver->method],
                          .kappa = kappa, .plaquette = gauge_loops(gauge).plaquette};
    memcpy(result.size, domain->lattice.size, sizeof result.size);
    device_trim(domain->device);
    Hopping *hopping = hopping_create(gauge, (double[]){0, 0, 0, 1});
    Dirac dirac = dirac_create(hopping, &(QuarkSettings){.kappa = kappa});
    const bool ok = time_columns(&dirac, solver, &result, error);
    result.device_bytes = device_memory_use(domain->device).taken;
    dirac_destroy(&dirac);
    hopping_destroy(hopping);
    if (ok)
        results_add(results, result);
    return ok;
}

bool bench_solve(Gauge *gauge, double kappa, BenchResults *results, Error *error) {
    static const SolverMethod METHODS[] = {METHOD_BICGSTAB, METHOD_CG};
    bool ok = true;
    for (int i = 0; ok && i < 4; i++) {
        const SolverSettings solver = {METHODS[i / 2], i % 2 ? PRECISION_MIXED : PRECISION_DOUBLE,
                                       .tolerance = 1e-10, .max_iterations = 50000};
        ok = time_solver(gauge, kappa, &solver, results, error);
    }
    return ok;
}
