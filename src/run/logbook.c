#include "run/logbook.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/text.h"

// A line that failed earlier has left no errno.
static bool fail(const RunDirectory *directory, Error *error) {
    errno = errno ? errno : EIO;
    return FAIL_SYSTEM(error, "%s/" LOGBOOK_NAME ": cannot write", directory->path);
}

static bool open_file(const RunDirectory *directory, Log *log, Error *error) {
    char *path = text_format("%s/" LOGBOOK_NAME, directory->path);
    const bool ok = directory_check(&directory->files, error) &&
                    ((log->copy = fopen(path, "ae")) || fail(directory, error));
    free(path);
    return ok;
}

bool logbook_open(const RunDirectory *directory, Log *log, Error *error) {
    return ON_ROOT(directory->comm, open_file(directory, log, error), error);
}

void logbook_heading(Log *log) {
    log_line(log, "%10s %16s %16s %12s %10s %10s", "trajectory", "plaquette", "dH", "outcome",
             "iterations", "seconds");
}

bool logbook_sync(const RunDirectory *directory, Log *log, Error *error) {
    errno = 0;
    return ON_ROOT(directory->comm,
                   (!ferror(log->copy) && fsync(fileno(log->copy)) == 0) || fail(directory, error),
                   error);
}

void logbook_close(Log *log) {
    if (log->copy)
        fclose(log->copy);
    log->copy = NULL;
}

bool logbook_add(const RunDirectory *directory, Log *log, int64_t number,
                 const Trajectory *trajectory, bool thermalising, int64_t iterations,
                 Error *error) {
    const char *verdict = trajectory->accepted ? "accepted" : "rejected";
    char *line =
        text_format("%10" PRId64 " %16.12f %16.8e %12s %10" PRId64 " %10.3f", number,
                    trajectory->loops.plaquette, trajectory->dH,
                    thermalising ? "thermalising" : verdict, iterations, trajectory->seconds);
    bool ok = !comm_is_root(directory->comm) || directory_check(&directory->files, error);
    errno = 0;
    ok = ok && (log_record(log, line) || fail(directory, error));
    free(line);
    return comm_agree(directory->comm, ok, error);
}

bool logbook_read(const char *directory, LogText *text, Error *error) {
    char *path = text_format("%s/" LOGBOOK_NAME, directory);
    const bool ok = file_read_if_there(path, &text->bytes, &text->size, error);
    free(path);
    return ok;
}

typedef struct {
    size_t start, end;  // the second is just past its line end
    int64_t trajectory; // 0 for a comment
    double plaquette;
} Line;

// Steps from a line, zeroed at first, to the next that has an end.
static bool next_line(LogText text, Line *line) {
    const size_t start = line->end;
    const char *end =
        start < text.size ? memchr(text.bytes + start, '\n', text.size - start) : NULL;
    if (!end)
        return false;
    char *rest = text.bytes + start + strspn(text.bytes + start, " ");
    *line = (Line){start, (size_t)(end + 1 - text.bytes)};
    if (rest < end) {
        line->trajectory = strtoll(rest, &rest, 10);
        line->plaquette = strtod(rest, NULL);
    }
    return true;
}

size_t logbook_length_until(LogText text, int64_t trajectory) {
    Line line = {0};
    while (next_line(text, &line))
        if (line.trajectory > trajectory)
            return line.start;
    return line.end;
}

int64_t logbook_last(LogText text) {
    int64_t last = 0;
    for (Line line = {0}; next_line(text, &line);)
        last = MAX(last, line.trajectory);
    return last;
}

// An unfinished line tells nothing, if it begins as this program's do.
bool logbook_is_within(LogText text, const History *history) {
    Line line = {0};
    while (next_line(text, &line))
        if (text.bytes[line.start] != '#' && text.bytes[line.start] != '\n' &&
            !history_has_links(history, line.trajectory, line.plaquette))
            return false;
    return line.end == text.size || strchr("# ", text.bytes[line.end]);
}

char *logbook_last_error(LogText text) {
    static const char MARK[] = "# lqcd: error: ";
    Line last = {0};
    for (Line line = {0}; next_line(text, &line);)
        if (strncmp(text.bytes + line.start, MARK, strlen(MARK)) == 0)
            last = line;
    const size_t start = last.start + strlen(MARK);
    return last.end ? text_format("%.*s", (int)(last.end - 1 - start), text.bytes + start) : NULL;
}
