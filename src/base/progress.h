// Progress and time left: a bar on a terminal, an occasional plain line anywhere else.
#pragma once

#include "base/log.h"

typedef struct {
    Log *log;
    const char *unit; // what is counted, in the plural
    long done, total;
    long timed_from; // the count at `started`
    double started;  // by a clock that stands still while kernels are built
    double last_shown;
} Progress;

// Begins counting from `done` towards `total`.
Progress progress_begin(Log *log, const char *unit, long done, long total);

// Counts more work as done, and shows the state if that is due.
void progress_advance(Progress *progress, long count);

// Prints a line of progress from within one long step, if nothing has been printed for some time.
// Accepts NULL.
PRINTF_LIKE(2) void progress_heartbeat(Log *log, const char *format, ...);
