// hmc.log: a line for each trajectory, which begins with its number. All other lines begin with #.
// Failures have STATUS_FILE.
#pragma once

#include "hmc/trajectory.h"
#include "run/directory.h"
#include "run/history.h"

#define LOGBOOK_NAME "hmc.log"

// Collective, as are the next two. Makes the file the log's copy.
bool logbook_open(const RunDirectory *directory, Log *log, Error *error);

// Makes the lines so far outlast a crash of the host.
bool logbook_sync(const RunDirectory *directory, Log *log, Error *error);

// Prints a trajectory's line to the log's stream and to the file.
bool logbook_add(const RunDirectory *directory, Log *log, int64_t number,
                 const Trajectory *trajectory, bool thermalising, int64_t iterations, Error *error);

// Accepts a log without a copy.
void logbook_close(Log *log);

// Names the columns.
void logbook_heading(Log *log);

// A whole file's text. If there is no file, it has no bytes.
typedef struct {
    char *bytes;
    size_t size;
} LogText;

// From the file in a directory. The caller frees the bytes.
bool logbook_read(const char *directory, LogText *text, Error *error);

// The bytes before the first line that a kill left unfinished, or that is about a later trajectory.
size_t logbook_length_until(LogText text, int64_t trajectory);

// The newest trajectory that it has a line of, or 0.
int64_t logbook_last(LogText text);

// Whether a history has all the trajectories that it tells of.
bool logbook_is_within(LogText text, const History *history);

// The last error in it, or NULL. The caller frees it.
char *logbook_last_error(LogText text);
