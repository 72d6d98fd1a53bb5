#include "measure/propagator.h"

#include <stdlib.h>

#include "field/columns.h"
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

static void add_report(PropagatorResult *result, const SolveReport *batch, int columns) {
    for (int column = 0; column < columns; column++)
        result->columns[result->column_count++] =
            (ColumnReport){batch->iterations[column], batch->residual.of[column],
                           batch->slice_residual.of[column]};
    SolveReport *all = &result->events;
    all->restarts += batch->restarts;
    all->fallbacks += batch->fallbacks;
    all->improvements += batch->improvements;
    all->retreats += batch->retreats;
}

static bool solve_batch(const PropagatorTask *task, int first, Spinor *x, PropagatorResult *result,
                        Error *error) {
    SolveReport report = {.missed_slices = result->missed};
    Spinor b = spinor_like(x);
    const bool ok = source_field_fill(task->source, first, &b, error) &&
                    dirac_solve(task->dirac, x, &b, task->solver, &report, error);
    spinor_destroy(&b);
    if (!ok)
        return false;
    const int columns = x->parity[EVEN].layout.columns;
    add_report(result, &report, columns);
    add_pion(result->pion, x, task->source->source.position[3]);
    if (task->file)
        store_columns(task->file, x, first);
    if (task->progress)
        progress_advance(task->progress, columns);
    return true;
}

bool propagator_compute(const PropagatorTask *task, PropagatorResult *result, Error *error) {
    const Gauge *gauge = hopping_gauge(task->dirac->hopping);
    const int spins = task->source->spins, columns = spins * gauge->colours;
    const int batch = largest_batch(columns, task->batch);
    const Shape shape = propagator_shape(gauge->domain->lattice.size, spins, gauge->colours);
    if (task->file)
        writer_reserve_field(task->file, "propagator", &shape);
    Spinor x = dirac_spinor(task->dirac, batch);
    const bool is_assembled = task->whole && batch < columns;
    if (task->whole)
        *task->whole = is_assembled ? dirac_spinor(task->dirac, columns) : x;
    bool ok = true;
    for (int first = 0; ok && first < columns; first += batch) {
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

int largest_batch(int columns, int most) {
    return columns % most ? largest_batch(columns, most - 1) : most;
}

void propagator_choose_batch(const Domain *domain, Work work, int columns, int *batch) {
    *batch = largest_batch(columns, MAX_COLUMNS);
    while (*batch > 1 && footprint_load(domain->device, &domain->lattice, work) > MOST_LOAD)
        *batch = largest_batch(columns, *batch - 1);
}
