#include "base/report.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

enum { NAME_WIDTH = 20 };

// Prints the name, and tells whether the value should follow.
static bool begin_value(Report *report, const char *name, bool is_known) {
    if (!report->stream || (!is_known && !report->json))
        return false;
    if (report->json) {
        fprintf(report->stream, "%s\"%s\": %s", report->count++ ? ", " : "{", name,
                is_known ? "" : "null");
        return is_known;
    }
    fputs(report->count++ ? "\n" : "", report->stream);
    for (const char *c = name; *c; c++)
        fputc(*c == '_' ? ' ' : *c, report->stream);
    fprintf(report->stream, "%*s ", NAME_WIDTH - (int)strlen(name), "");
    return true;
}

void report_text(Report *report, const char *name, const char *text) {
    if (!begin_value(report, name, text && *text))
        return;
    if (report->json)
        text_print_json(report->stream, text);
    else
        text_print_indented(report->stream, text, NAME_WIDTH + 1);
}

void report_number(Report *report, const char *name, double value, int digits) {
    if (begin_value(report, name, isfinite(value)))
        fprintf(report->stream, "%.*g", report->json ? 17 : digits, value);
}

void report_flag(Report *report, const char *name, bool value) {
    static const char *const WORDS[2][2] = {{"no", "yes"}, {"false", "true"}};
    if (begin_value(report, name, true))
        fputs(WORDS[report->json][value], report->stream);
}

void report_extents(Report *report, const char *name, const int size[4]) {
    if (begin_value(report, name, size[0]))
        fprintf(report->stream, "[%s]", text_directions(size, size, ", ").text);
}

void report_estimate(Report *report, const char *name, double mean, double error) {
    report_number(report, name, mean, 7);
    if (report->json) {
        char *error_name = text_format("%s_error", name);
        report_number(report, error_name, error, 2);
        free(error_name);
    } else if (report->stream && isfinite(mean) && isfinite(error)) {
        fprintf(report->stream, " +- %.2g", error);
    }
}

void report_duration(Report *report, const char *name, double seconds) {
    if (report->json)
        report_number(report, name, seconds, 0);
    else if (begin_value(report, name, isfinite(seconds)))
        text_print_duration(report->stream, seconds);
}

void report_end(Report *report) {
    if (report->stream)
        fputs(report->json ? "}" : "\n", report->stream);
}
