// Estimates of tr Gamma D^-1 in each time slice, and of tr D^-2, from diluted noise.
#pragma once

#include "measure/dilution.h"
#include "measure/own_solver.h"

typedef struct {
    int noise; // vectors
    Dilution dilution;
    bool has_squares;
    int batch; // the most columns that are solved together
    const OwnSolver *solver;
    RandomStream stream;
} TraceTask;

typedef struct {
    int flavours, gammas;  // 2 for a doublet; 1 for a staggered quark, and else all
    double complex *loops; // [noise][flavour][flavour][gamma][t]
    // [noise], of tr D^-2 and, with a twisted mass, of tr (gamma5 D^-1)^2; NULL if there are none.
    double complex *squares[2];
    int64_t iterations, solves;
} Traces;

// Collective. They are to be destroyed even after a failure, which is that of a solver.
bool traces_estimate(Traces *traces, Hopping *hopping, const QuarkSettings *quark,
                     const TraceTask *task, Error *error);
void traces_destroy(Traces *traces);
