#include "measure/propagator.h"

#include <stdlib.h>

#include "base/memory.h"
#include "field/linear.h"

// The most sites times columns in a batch: about 4 GB of work space. The batch changes rounding,
// so it follows from the lattice alone, never from the memory that happens to be free.
enum { BATCH_SITES = 1 << 21 };

static int batch_columns(const Lattice *lattice, int columns) {
    int batch = columns;
    while (batch > 1 && (columns % batch || batch > MAX_COLUMNS ||
                         (int64_t)batch * lattice->local_volume > BATCH_SITES))
        batch--;
    return batch;
}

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
    const int columns = 4 * gauge->colours, batch = batch_columns(&gauge->domain->lattice, columns);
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
