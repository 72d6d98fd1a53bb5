// hmc.log: a line for each trajectory, which begins with its number. All other lines begin with #.
// All calls are collective, and fail with STATUS_FILE.
#pragma once

#include "hmc/directory.h"
#include "hmc/trajectory.h"

// Drops the lines of trajectories after `trajectory`, and makes the file the log's copy.
bool logbook_open(const RunDirectory *directory, int64_t trajectory, Log *log, Error *error);

// Makes the lines so far outlast a crash of the host.
bool logbook_sync(const RunDirectory *directory, Log *log, Error *error);

// Accepts a log without a copy.
void logbook_close(Log *log);

// Names the columns.
void logbook_heading(Log *log);

// Prints a trajectory's line to the log's stream and to the file.
bool logbook_add(const RunDirectory *directory, Log *log, int64_t number,
                 const Trajectory *trajectory, bool thermalising, int64_t iterations, Error *error);
