#include "measure/propagator.h"

#include "field/columns.h"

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

static bool solve_batch(const Dirac *dirac, const SolverSettings *solver,
                        const PropagatorTask *task, int first, Spinor *x, PropagatorResult *result,
                        Error *error) {
    SolveReport report = {.missed_slices = result->missed};
    Spinor b = spinor_like(x);
    const bool ok =
        task->fill(task->context, first, &b, error) &&
        quark_solve(dirac, (QuarkSystem){x, &b, solver, result->midpoint}, &report, error);
    spinor_destroy(&b);
    if (ok)
        add_report(result, &report, x->parity[EVEN].layout.columns);
    return ok;
}

bool propagator_compute(const Dirac *dirac, const SolverSettings *solver, int batch,
                        const PropagatorTask *task, PropagatorResult *result, Error *error) {
    batch = largest_batch(task->columns, batch);
    Spinor x = dirac_spinor(dirac, batch);
    const bool is_assembled = task->whole && batch < task->columns;
    if (task->whole)
        *task->whole = is_assembled ? dirac_spinor(dirac, task->columns) : x;
    bool ok = true, goes_on = true;
    for (int first = 0; goes_on && first < task->columns; first += batch) {
        ok = solve_batch(dirac, solver, task, first, &x, result, error);
        goes_on = ok && (!task->take || task->take(task->context, first, &x));
        if (ok && task->progress)
            progress_advance(task->progress, batch);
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
