// One step of the Markov chain.
#pragma once

#include "hmc/integrator.h"

typedef struct {
    double dH;
    bool accepted;
    Loops loops; // of the links that the chain goes on with
    double seconds;
} Trajectory;

// Collective. Refreshes, integrates, and applies the Metropolis test unless `thermalising`.
// The result depends only on the links and on `stream`. Afterwards each term's usage describes this
// trajectory. A failure names the term, and leaves the links as they were.
bool trajectory_run(const Action *action, const Integrator *integrator, RandomStream stream,
                    bool thermalising, Trajectory *trajectory, Error *error);
