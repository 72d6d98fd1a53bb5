// Named values, printed as aligned lines or as one JSON object.
#pragma once

#include <stdbool.h>
#include <stdio.h>

typedef struct {
    FILE *stream; // if NULL, nothing is printed
    bool json;
    int count;
} Report;

// Names use underscores, which the lines show as blanks. A value that is unknown, as is a NULL or
// empty text and a number that is not finite, has no line and is null in JSON.
void report_text(Report *report, const char *name, const char *text);
void report_number(Report *report, const char *name, double value, int digits);
void report_flag(Report *report, const char *name, bool value);
void report_extents(Report *report, const char *name, const int size[4]);

// A mean with its error, which JSON has under <name>_error.
void report_estimate(Report *report, const char *name, double mean, double error);

// JSON has the seconds; a line has hours, minutes and seconds.
void report_duration(Report *report, const char *name, double seconds);

// Follows at least one value.
void report_end(Report *report);
