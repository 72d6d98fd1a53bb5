// The solutions for any sources, found in batches of columns.
#pragma once

#include "base/progress.h"
#include "fermion/solve.h"
#include "field/footprint.h"

typedef struct {
    int columns;
    void *context;
    // Collective. Fills the columns of b with the sources from `first` on.
    bool (*fill)(void *context, int first, Spinor *b, Error *error);
    // Collective. Sees their solutions. By returning false it ends the work early, which is no
    // failure. It may be NULL.
    bool (*take)(void *context, int first, const Spinor *x);
    Spinor *whole;      // receives all columns, for the caller to destroy; may be NULL
    Progress *progress; // counts columns; may be NULL
} PropagatorTask;

// Of one column's solve.
typedef struct {
    int iterations;
    double residual, slice_residual;
} ColumnReport;

// It starts zeroed but for the last two members.
typedef struct {
    ColumnReport columns[DOUBLET_SPINS * MAX_COLOURS];
    int column_count;
    SolveReport events; // only its counts of restarts and the like, over all columns
    double sign_error;  // the bound on that of an overlap quark's sign function
    double *midpoint;   // [T]: a domain-wall quark's |q|^2 there, over all columns; may be NULL
    bool *missed; // [T]: the time slices, counted from 0, that missed their tolerance; may be NULL
} PropagatorResult;

// Collective. Solves up to `batch` columns together. Fails as solvers and `fill` do.
bool propagator_compute(const Dirac *dirac, const SolverSettings *solver, int batch,
                        const PropagatorTask *task, PropagatorResult *result, Error *error);

// The share of a device's memory that leaves room for a step up in precision.
#define MOST_LOAD 0.85

// The largest batch that divides so many columns, up to `most`.
int largest_batch(int columns, int most);

// Collective. The largest batch of so many columns with which some work, whose context holds
// `*batch`, keeps to that load; 1 if there is none. It changes rounding, so it follows from the
// device's size, never from what is free.
void propagator_choose_batch(const Domain *domain, Work work, int columns, int *batch);
