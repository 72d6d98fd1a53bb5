#include <string.h>

#include "base/clock.h"
#include "base/progress.h"
#include "bench/problems.h"
#include "dirac/dirac.h"
#include "hmc/trajectory.h"
#include "measure/source.h"

enum { TIMED_COLUMNS = 3 };

// Without the accept test, at a step whose bias in the plaquette is far too small to matter here.
static bool thermalise(Gauge *gauge, int trajectories, Log *log, Error *error) {
    const ActionSettings quenched = {.gauge = {.beta = 6.0, .colours = gauge->colours}};
    const Integrator integrator = {.length = 2, .levels = {{SCHEME_OMF2, 12}}, .level_count = 1};
    Action action = action_create(gauge, &quenched);
    Progress progress = progress_begin(log, "thermalising trajectories", 0, trajectories);
    gauge_set_unit(gauge);
    bool ok = true;
    for (int i = 1; ok && i <= trajectories; i++) {
        Trajectory trajectory;
        const RandomStream stream = {.trajectory = (Word)i};
        ok = trajectory_run(&action, &integrator, stream, true, &trajectory, error);
        progress_advance(&progress, 1);
    }
    action_destroy(&action);
    return ok;
}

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
    const Dirac dirac = dirac_of(hopping, &(QuarkSettings){.kappa = kappa});
    const bool ok = time_columns(&dirac, solver, &result, error);
    result.device_bytes = device_peak_bytes(domain->device);
    hopping_destroy(hopping);
    if (ok)
        results_add(results, result);
    return ok;
}

bool bench_solve(Domain *domain, int trajectories, double kappa, BenchResults *results,
                 Error *error) {
    Gauge *gauge = gauge_create(domain, 3);
    bool ok = thermalise(gauge, trajectories, results->log, error);
    if (ok)
        log_line(results->log, "plaquette after %d trajectories: %.6f", trajectories,
                 gauge_loops(gauge).plaquette);
    static const SolverMethod METHODS[] = {METHOD_BICGSTAB, METHOD_CG};
    for (int i = 0; ok && i < 4; i++) {
        const SolverSettings solver = {METHODS[i / 2], i % 2 ? PRECISION_MIXED : PRECISION_DOUBLE,
                                       .tolerance = 1e-10, .max_iterations = 50000};
        ok = time_solver(gauge, kappa, &solver, results, error);
    }
    gauge_destroy(gauge);
    device_trim(domain->device);
    return ok;
}
