#include "measure/propagator.h"

#include <stdlib.h>

#include "field/columns.h"
#include "formats/link.h"
#include "measure/source_file.h"

static void store_columns(Writer *file, const Spinor *x, int first_column) {
    const Field *even = &x->parity[EVEN];
    for (int column = 0; column < even->layout.columns; column++) {
        const Sites sites = {&even->domain->lattice, even->layout.components,
                             .device = {even, &x->parity[ODD], column, .count = 1}};
        writer_fill_field(file, first_column + column, &sites);
    }
}

static void add_pion(double *pion, const Spinor *x, int source_time) {
    const Field *even = &x->parity[EVEN];
    const int times = even->domain->lattice.size[3];
    PerColumn *slices = spinor_slice_norms(x);
    for (int t = 0; t < times; t++)
        for (int column = 0; column < even->layout.columns; column++)
            pion[t] += slices[(source_time + t) % times].of[column];
    free(slices);
}

static void add_report(SolveReport *all, int first, const SolveReport *batch, int columns) {
    for (int column = 0; column < columns; column++) {
        all->residual.of[first + column] = batch->residual.of[column];
        all->slice_residual.of[first + column] = batch->slice_residual.of[column];
        all->iterations[first + column] = batch->iterations[column];
    }
    all->restarts += batch->restarts;
    all->fallbacks += batch->fallbacks;
    all->improvements += batch->improvements;
    all->retreats += batch->retreats;
}

static bool solve_batch(const PropagatorTask *task, int first, Spinor *x, PropagatorResult *result,
                        Error *error) {
    SolveReport report = {0};
    Spinor b = spinor_like(x);
    const bool ok = source_field_fill(task->source, first, &b, error) &&
                    dirac_solve(task->dirac, x, &b, task->solver, &report, error);
    spinor_destroy(&b);
    if (!ok)
        return false;
    add_report(&result->report, first, &report, task->batch);
    add_pion(result->pion, x, task->source->source.position[3]);
    if (task->file)
        store_columns(task->file, x, first);
    if (task->progress)
        progress_advance(task->progress, task->batch);
    return true;
}

bool propagator_compute(const PropagatorTask *task, PropagatorResult *result, Error *error) {
    const Gauge *gauge = hopping_gauge(task->dirac->hopping);
    const int columns = 4 * gauge->colours;
    const Shape shape = propagator_shape(gauge->domain->lattice.size, gauge->colours);
    if (task->file)
        writer_reserve_field(task->file, "propagator", &shape);
    Spinor x = spinor_create(gauge, task->batch);
    const bool is_assembled = task->whole && task->batch < columns;
    if (task->whole)
        *task->whole = is_assembled ? spinor_create(gauge, columns) : x;
    bool ok = true;
    for (int first = 0; ok && first < columns; first += task->batch) {
        if (task->file && !writer_is_sound(task->file))
            break;
        ok = solve_batch(task, first, &x, result, error);
        for (Subset parity = EVEN; is_assembled && parity <= ODD; parity++)
            field_place_columns(&task->whole->parity[parity], first, &x.parity[parity]);
    }
    if (is_assembled || !task->whole)
        spinor_destroy(&x);
    return ok;
}

void propagator_choose_batch(const Domain *domain, Work work, int *batch) {
    const int columns = 4 * LINK_COLOURS;
    *batch = columns;
    while (*batch > 1 &&
           (columns % *batch || footprint_load(domain->device, &domain->lattice, work) > MOST_LOAD))
        --*batch;
}
