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
    Writer *file;       // receives /propagator; may be NULL
    Progress *progress; // counts columns
} PropagatorTask;

typedef struct {
    double *pion;      // [T]: |D^-1|^2 of each time slice, counted from the source, is added to it
    double *residuals; // [4 N]
    int *iterations;   // [4 N]
    int restarts, fallbacks;
} PropagatorResult;

// Collective. Fails as solvers do. If the file fails it ends early and returns true,
// and writer_publish tells the cause.
bool propagator_compute(const PropagatorTask *task, PropagatorResult *result, Error *error);
