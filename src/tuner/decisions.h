// Private to src/tuner: from what is known to the next choice. Nothing here needs a device.
#pragma once

#include "tuner/state.h"

// Thermalising has these stages, in this order.
typedef enum {
    STAGE_SETTLING,  // the links still change, and the usual splittings follow them
    STAGE_EXPLORING, // other splittings and schemes take turns
    STAGE_REFINING,  // the best splittings gather statistics
} Stage;

// Of a trajectory in a stretch of tuning.
typedef struct {
    Stage stage;
    int turn, turns; // the first is counted from 0 within the stage
} Schedule;

Schedule schedule_of(const TuningTask *task, const TuningState *state, int trajectory);

// Sets the splittings and the integrator for a trajectory.
void decide_trajectory(const TuningTask *task, TuningState *state, Schedule schedule);

// Adapts the force tolerance to what the last one added to the variance of dH.
void decide_tolerance(const TuningTask *task, TuningState *state, Schedule schedule,
                      double variance);

// Sets the integrator for all later trajectories, and its prediction.
void decide_for_good(const TuningTask *task, TuningState *state);

// A hash of the terms, which tells whether an integrator is still for them.
int64_t plan_identity(const ActionPlan *plan);
