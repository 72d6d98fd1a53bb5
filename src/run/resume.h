// What a run's directory holds, and where the run goes on. All calls are collective.
#pragma once

#include "run/checkpoint.h"
#include "run/rewind.h"

// Checks from headers alone that the run can start, or that its physics is that of the directory.
bool resume_check(const Comm *comm, const RunSettings *settings, const Input *input, Error *error);

// Gives a new chain the newest sound state, or else its start, and brings the root's records there.
// Damaged files are renamed, with a notice. If the run cannot go on, nothing is touched: because a
// file is out of reach, its physics has changed, or it has had states and none is left.
bool resume_run(RunDirectory *directory, Chain *chain, Records *records, const Input *input,
                Log *log, Error *error);

// Gives the verdict and the notices that this would, without a device and without changing
// anything. Tells the trajectory after which the run would go on, and gives a tuner, if there is
// one, its state there.
bool resume_foresee(const Comm *comm, const RunSettings *settings, const Input *input, Log *log,
                    Tuner *tuner, int64_t *trajectory, Error *error);
