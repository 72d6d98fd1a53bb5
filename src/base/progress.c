#include "base/progress.h"

#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"

enum { BAR_WIDTH = 30, SECONDS_BETWEEN_LINES = 30 };

static double working_seconds(const Log *log) {
    return clock_seconds() - log->build_seconds;
}

Progress progress_begin(Log *log, const char *unit, long done, long total) {
    return (Progress){log, unit, done, total, .timed_from = -1, .started = working_seconds(log)};
}

static void print_state(const Progress *progress, double seconds_each) {
    FILE *stream = progress->log->stream;
    fprintf(stream, "%ld of %ld %s, ", progress->done, progress->total, progress->unit);
    text_print_duration(stream, seconds_each * (double)(progress->total - progress->done));
    fputs(" left", stream);
}

static void show_bar(const Progress *progress, double seconds_each) {
    FILE *stream = progress->log->stream;
    fputs("\r\033[K[", stream);
    for (long i = 0; i < BAR_WIDTH; i++)
        fputc(i * progress->total < progress->done * BAR_WIDTH ? '#' : '.', stream);
    fputs("] ", stream);
    print_state(progress, seconds_each);
    progress->log->bar_shown = true;
}

// Open MPI's launcher gives its ranks a terminal even when its own output goes to a file.
static bool is_watched(FILE *stream) {
    return isatty(fileno(stream)) && !getenv("OMPI_COMM_WORLD_SIZE");
}

void progress_advance(Progress *progress, long count) {
    FILE *stream = progress->log->stream;
    if (!stream)
        return;
    const double now = working_seconds(progress->log);
    const bool first = progress->timed_from < 0;
    progress->done += count;
    const double seconds_each =
        (now - progress->started) / (double)(first ? count : progress->done - progress->timed_from);
    if (first) { // it paid for tuning kernels, so later estimates leave it out
        progress->timed_from = progress->done;
        progress->started = now;
    }

    if (progress->done >= progress->total) {
        log_clear_bar(progress->log);
    } else if (is_watched(stream)) {
        show_bar(progress, seconds_each);
    } else if (first || now - progress->last_shown >= SECONDS_BETWEEN_LINES) {
        fputs("progress: ", stream);
        print_state(progress, seconds_each);
        fputc('\n', stream);
        progress->last_shown = now;
    }
    fflush(stream);
}

void progress_heartbeat(Log *log, const char *format, ...) {
    if (!log || !log->stream || clock_seconds() - log->last_line < SECONDS_BETWEEN_LINES)
        return;
    log_clear_bar(log);
    fputs("progress: ", log->stream);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(log->stream, format, arguments);
    va_end(arguments);
    fputc('\n', log->stream);
    fflush(log->stream);
    log->last_line = clock_seconds();
}
