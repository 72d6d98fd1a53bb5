// What is kept and said about trajectories.
#pragma once

#include "base/log.h"
#include "hmc/history.h"
#include "hmc/trajectory.h"

// Adds a trajectory's row, with the usage of the action's terms. Returns the solver iterations.
int64_t record_trajectory(History *history, int64_t number, const Trajectory *trajectory,
                          bool thermalising, const Action *action, const Integrator *integrator);

// Logs the time scales and the terms on each.
void record_log_levels(Log *log, const Integrator *integrator, const Action *action);

// Logs the acceptance and the means over all trajectories that had the accept test.
void record_log_summary(Log *log, const History *history);
