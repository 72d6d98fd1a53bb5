#include "base/log.h"

#include <stdarg.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/text.h"

void log_clear_bar(Log *log) {
    if (log->bar_shown) {
        fputs("\r\033[K", log->stream);
        fflush(log->stream);
    }
    log->bar_shown = false;
}

static void emit(Log *log, FILE *stream, const char *prefix, const char *text) {
    if (!log->stream)
        return;
    log_clear_bar(log);
    fprintf(stream, "%s%s\n", prefix, text);
    fflush(stream);
    log->last_line = clock_seconds();
    if (log->copy) {
        fprintf(log->copy, "# %s%s\n", prefix, text);
        fflush(log->copy);
    }
}

__attribute__((format(printf, 4, 0))) static void
emit_formatted(Log *log, FILE *stream, const char *prefix, const char *format, va_list arguments) {
    TextBuilder text;
    text_begin(&text);
    vfprintf(text.stream, format, arguments);
    char *line = text_end(&text);
    emit(log, stream, prefix, line);
    free(line);
}

void log_line(Log *log, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    emit_formatted(log, log->stream, "", format, arguments);
    va_end(arguments);
}

bool log_record(Log *log, const char *line) {
    FILE *copy = log->copy;
    log->copy = NULL;
    emit(log, log->stream, "", line);
    log->copy = copy;
    return !copy || (fprintf(copy, "%s\n", line) >= 0 && fflush(copy) == 0 && !ferror(copy));
}

void log_notice(Log *log, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    emit_formatted(log, stderr, "lqcd: notice: ", format, arguments);
    va_end(arguments);
}

void log_error(Log *log, const Error *error) {
    if (*error->text)
        emit(log, stderr, "lqcd: error: ", error->text);
}
