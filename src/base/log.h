// What the user reads. Every rank may call these; only a log with a stream prints.
#pragma once

#include <stdio.h>

#include "base/error.h"

typedef struct {
    FILE *stream;         // NULL on all ranks but one
    FILE *copy;           // if set, receives every line too, as a comment that begins with #
    bool bar_shown;       // a progress bar holds the terminal's last line
    double last_line;     // when anything was last printed, by clock_seconds
    double build_seconds; // spent on building kernels, which estimates of time leave out
} Log;

// Prints and flushes one line.
PRINTF_LIKE(2) void log_line(Log *log, const char *format, ...);

// Prints and flushes a line that is data, and so no comment in the copy. False if the copy has
// failed, now or before.
bool log_record(Log *log, const char *line);

// Prints something that the user should know, and that does not stop the work, on standard error.
PRINTF_LIKE(2) void log_notice(Log *log, const char *format, ...);

// Prints a failure on standard error.
void log_error(Log *log, const Error *error);

// Erases the progress bar, if one is shown.
void log_clear_bar(Log *log);
