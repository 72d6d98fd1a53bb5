// An HMC that chooses its own splittings, integrator and tolerances while it thermalises, and then
// freezes them. Its choices depend on the links and on counted costs, never on a clock.
#pragma once

#include "hmc/trajectory.h"
#include "tuner/choice.h"

// The first are enough for most runs.
enum { TUNING_TRAJECTORIES = 40, FEWEST_TUNING_TRAJECTORIES = 4 };

typedef struct Tuner Tuner;

// For a run that starts. What the task refers to must outlive the tuner.
Tuner *tuner_create(const TuningTask *task);

// Accepts NULL.
void tuner_destroy(Tuner *tuner);

// Its state for a checkpoint. The caller frees it.
char *tuner_state(const Tuner *tuner);

// Takes up the state that was saved after a trajectory, which is NULL if there was none. If the
// task thermalises beyond that, tuning goes on or begins anew. Fails with STATUS_FILE for a damaged
// state, and with STATUS_INPUT if it has no choice that fits the task.
bool tuner_restore(Tuner *tuner, const char *state, int trajectory, Error *error);

// The trajectory after which its choice was frozen; 0 while it tunes.
int tuner_frozen_after(const Tuner *tuner);

// The frozen choice, or else that of the last trajectory.
const Choice *tuner_choice(const Tuner *tuner);
const ActionSettings *tuner_action(const Tuner *tuner);

// Collective. Replaces an action by that of the choice, whose ranges are still to be found.
void tuner_rebuild(const Tuner *tuner, Action *action);

// Collective. Does the thermalising trajectory with this number, on terms that replace those of the
// action, and freezes the choice after the last. One that is unstable, or whose solver fails, is
// tried again more gently. Otherwise it is as trajectory_run, and a failure leaves the state as it
// was.
bool tuner_step(Tuner *tuner, Action *action, int number, TrajectoryTask task,
                Trajectory *trajectory, Log *log, Error *error);
