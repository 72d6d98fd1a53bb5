#include "measure/propagator.h"

#include <stdlib.h>

#include "base/memory.h"
#include "field/footprint.h"
#include "field/linear.h"
#include "formats/link.h"
#include "gauge/action.h"

static const double MOST_LOAD = 0.85;

static void reserve_file(Writer *file, const Gauge *gauge) {
    const int *size = gauge->domain->lattice.size;
    const Shape shape = {.axes = {{"source_spin", 4},
                                  {"source_colour", gauge->colours},
                                  {"t", size[3]},
                                  {"z", size[2]},
                                  {"y", size[1]},
                                  {"x", size[0]},
                                  {"spin", 4},
                                  {"colour", gauge->colours}}};
    writer_reserve_field(file, "propagator", &shape);
}

static void store_columns(Writer *file, const Spinor *x, int first_column) {
    const Field *even = &x->parity[EVEN];
    for (int column = 0; column < even->layout.columns; column++) {
        const Sites sites = {&even->domain->lattice, even->layout.components,
                             .device = {even, &x->parity[ODD], column, .count = 1}};
        writer_fill_field(file, first_column + column, &sites);
    }
}

static void add_pion(double *pion, const Spinor *x, int source_time) {
    const int times = x->parity[EVEN].domain->lattice.size[3];
    double *slices = allocate((size_t)times, sizeof *slices);
    field_add_slice_norms(&x->parity[EVEN], slices);
    field_add_slice_norms(&x->parity[ODD], slices);
    for (int t = 0; t < times; t++)
        pion[t] += slices[(source_time + t) % times];
    free(slices);
}

static bool solve_batch(const PropagatorTask *task, int first, Spinor *x, Spinor *b,
                        PropagatorResult *result, Error *error) {
    const int columns = b->parity[EVEN].layout.columns;
    SolveReport report = {0};
    source_fill(task->source, first, b);
    if (!dirac_solve(task->dirac, x, b, task->solver, &report, error))
        return false;
    for (int column = 0; column < columns; column++) {
        result->residuals[first + column] = report.residual.of[column];
        result->iterations[first + column] = report.iterations[column];
    }
    result->restarts += report.restarts;
    result->fallbacks += report.fallbacks;
    add_pion(result->pion, x, task->source->position[3]);
    if (task->file)
        store_columns(task->file, x, first);
    progress_advance(task->progress, columns);
    return true;
}

bool propagator_compute(const PropagatorTask *task, PropagatorResult *result, Error *error) {
    const Gauge *gauge = hopping_gauge(task->dirac->hopping);
    const int columns = 4 * gauge->colours, batch = task->batch;
    if (task->file)
        reserve_file(task->file, gauge);
    Spinor x = spinor_create(gauge, batch), b = spinor_create(gauge, batch);
    bool ok = true;
    for (int first = 0; ok && first < columns; first += batch) {
        if (task->file && !writer_is_sound(task->file))
            break;
        ok = solve_batch(task, first, &x, &b, result, error);
    }
    spinor_destroy(&x);
    spinor_destroy(&b);
    return ok;
}

typedef struct {
    const QuarkSettings *quarks;
    int quark_count;
    const SolverSettings *solver;
    int batch;
} Workload;

static void rehearse(Domain *domain, const void *context) {
    const Workload *work = context;
    Gauge *gauge = gauge_create(domain, LINK_COLOURS);
    gauge_loops(gauge);
    Hopping *hopping = hopping_create(gauge, (double[4]){0});
    for (int quark = 0; quark < work->quark_count; quark++) {
        Dirac dirac = dirac_create(hopping, &work->quarks[quark]);
        Spinor x = spinor_create(gauge, work->batch), b = spinor_create(gauge, work->batch);
        dirac_solve(&dirac, &x, &b, work->solver, &(SolveReport){0}, &(Error){0});
        spinor_destroy(&x);
        spinor_destroy(&b);
        dirac_destroy(&dirac);
    }
    hopping_destroy(hopping);
    gauge_destroy(gauge);
}

int propagator_batch(const Domain *domain, const QuarkSettings *quarks, int quark_count,
                     const SolverSettings *solver) {
    const int columns = 4 * LINK_COLOURS;
    Workload work = {quarks, quark_count, solver, columns};
    while (work.batch > 1 &&
           (columns % work.batch ||
            footprint_load(domain->device, &domain->lattice, (Work){rehearse, &work}) > MOST_LOAD))
        work.batch--;
    return work.batch;
}

void propagator_rehearse(Domain *domain, const QuarkSettings *quarks, int quark_count,
                         const SolverSettings *solver) {
    rehearse(domain, &(Workload){quarks, quark_count, solver,
                                 propagator_batch(domain, quarks, quark_count, solver)});
}
