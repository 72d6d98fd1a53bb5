// The solver of a measurement that has the keys `solver` and `multigrid` within its group, and many
// systems of one quark to solve.
#pragma once

#include "measure/measurement.h"
#include "multigrid/standby.h"

typedef struct {
    SolverSettings solver;
    MultigridSettings multigrid;
} OwnSolver;

extern const Key OWN_SOLVER_KEYS[];

// Refuses the key at `path` if it asks for a multigrid that these configurations cannot have.
bool own_solver_check(const OwnSolver *own, const char *path, const Subject *subject,
                      const Input *input, Error *error);

// Its multigrid for so many columns, or NULL. One that nobody asked for must find room.
Standby *own_solver_standby(const OwnSolver *own, const Dirac *dirac, int width);
