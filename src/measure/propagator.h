// One propagator, solved in batches of columns, and what is taken from it.
#pragma once

#include "base/progress.h"
#include "dirac/dirac.h"
#include "io/writer.h"
#include "measure/source.h"

typedef struct {
    const Dirac *dirac;
    const SourceSettings *source;
    const SolverSettings *solver;
    int batch;          // columns that are solved together; it divides their number
    Writer *file;       // receives /propagator; may be NULL
    Progress *progress; // counts columns
} PropagatorTask;

typedef struct {
    double *pion;      // [T]: |D^-1|^2 of each time slice, counted from the source, is added to it
    double *residuals; // [4 N]
    int *iterations;   // [4 N]
    int restarts, fallbacks;
} PropagatorResult;

// Collective, as is the next. The largest batch that leaves the device some room for a step up in
// precision. It changes rounding, so it follows from the device's size, never from what is free.
int propagator_batch(const Domain *domain, const QuarkSettings *quarks, int quark_count,
                     const SolverSettings *solver);

// Goes through the work with that batch, on a rehearsal's domain.
void propagator_rehearse(Domain *domain, const QuarkSettings *quarks, int quark_count,
                         const SolverSettings *solver);

// Collective. Fails as solvers do. If the file fails it ends early and returns true,
// and writer_publish tells the cause.
bool propagator_compute(const PropagatorTask *task, PropagatorResult *result, Error *error);
