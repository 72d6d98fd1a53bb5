// One step of the hybrid Monte Carlo algorithm (Duane et al., Phys. Lett. B195 (1987) 216).
#pragma once

#include "hmc/violations.h"

typedef struct {
    RandomStream stream;
    bool thermalising; // skips the accept test
    bool check_reversibility;
    Violations *violations; // if set, they are measured, and limit dH
} TrajectoryTask;

// What is left after integrating there and back.
typedef struct {
    double dH, links; // the root mean square change of an entry
} Irreversibility;

typedef struct {
    double dH;
    bool accepted;
    double length, cost;             // the second as in src/hmc/cost.h
    int steps;                       // of the outermost level
    Loops loops;                     // of the links that the chain goes on with
    double complex polyakov;         // of the same; it is left to the caller
    double seconds, link_seconds;    // the second on smeared links and their chain rule
    Irreversibility irreversibility; // if it was checked
} Trajectory;

// Collective. Refreshes, integrates, and applies the Metropolis test. The result depends only on
// the links, the terms' ranges and the stream. If the spectrum at the end is outside a range, that
// is widened and the trajectory repeated. Afterwards each term's usage describes this trajectory.
// A failure names the term, and leaves links and ranges as they were, to be saved but not to go on.
bool trajectory_run(const Action *action, const Integrator *integrator, TrajectoryTask task,
                    Trajectory *trajectory, Error *error);
