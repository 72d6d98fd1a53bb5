// One propagator, solved in batches of columns.
#pragma once

#include "base/progress.h"
#include "dirac/solve.h"
#include "field/footprint.h"
#include "io/writer.h"
#include "measure/source_field.h"

typedef struct {
    const Dirac *dirac;
    const SourceField *source;
    const SolverSettings *solver;
    int batch;          // the most columns that are solved together
    Spinor *whole;      // receives all columns, for the caller to destroy; may be NULL
    Writer *file;       // receives /propagator; may be NULL
    Progress *progress; // counts columns; may be NULL
} PropagatorTask;

// Of one column's solve.
typedef struct {
    int iterations;
    double residual, slice_residual;
} ColumnReport;

// It starts zeroed but for the last two.
typedef struct {
    ColumnReport columns[4 * MAX_COLOURS];
    int column_count;
    SolveReport events; // only its counts of restarts and the like, over all columns
    double *pion;       // [T]: |D^-1|^2 of each time slice, counted from the source, is added to it
    bool *missed;       // [T]: the time slices, counted from 0, that missed their tolerance
} PropagatorResult;

// Collective. Fails as solvers and sources do. If the file fails it ends early and returns true,
// and writer_publish tells the cause.
bool propagator_compute(const PropagatorTask *task, PropagatorResult *result, Error *error);

// The share of a device's memory that leaves room for a step up in precision.
#define MOST_LOAD 0.85

// The largest batch that divides so many columns, up to `most`.
int largest_batch(int columns, int most);

// Collective. The largest batch of so many columns with which some work, whose context holds
// `*batch`, keeps to that load; 1 if there is none. It changes rounding, so it follows from the
// device's size, never from what is free.
void propagator_choose_batch(const Domain *domain, Work work, int columns, int *batch);
