#include "hmc/logbook.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"

static bool fail(const RunDirectory *directory, Error *error) {
    return FAIL(error, STATUS_FILE, "%s/hmc.log: cannot write: %s", directory->path,
                strerror(errno));
}

// The bytes before the first line that a kill left unfinished, or that is about a later trajectory.
static off_t length_to_keep(FILE *file, int64_t trajectory) {
    char *line = NULL;
    size_t capacity = 0;
    off_t kept = 0;
    for (ssize_t length; (length = getline(&line, &capacity, file)) > 0; kept += length)
        if (line[length - 1] != '\n' || strtoll(line, NULL, 10) > trajectory)
            break;
    free(line);
    return kept;
}

static bool open_file(const RunDirectory *directory, int64_t trajectory, Log *log, Error *error) {
    char *path = text_format("%s/hmc.log", directory->path);
    log->copy = fopen(path, "a+");
    const bool ok = log->copy && fseeko(log->copy, 0, SEEK_SET) == 0 &&
                    ftruncate(fileno(log->copy), length_to_keep(log->copy, trajectory)) == 0 &&
                    fseeko(log->copy, 0, SEEK_END) == 0;
    if (!ok)
        fail(directory, error);
    free(path);
    return ok;
}

bool logbook_open(const RunDirectory *directory, int64_t trajectory, Log *log, Error *error) {
    const bool ok = !comm_is_root(directory->comm) || open_file(directory, trajectory, log, error);
    return comm_agree(directory->comm, ok, error);
}

void logbook_heading(Log *log) {
    log_line(log, "%10s %16s %16s %12s %10s %10s", "trajectory", "plaquette", "dH", "outcome",
             "iterations", "seconds");
}

bool logbook_sync(const RunDirectory *directory, Log *log, Error *error) {
    const bool ok = !log->copy || fsync(fileno(log->copy)) == 0 || fail(directory, error);
    return comm_agree(directory->comm, ok, error);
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
    const bool ok = log_record(log, line) || fail(directory, error);
    free(line);
    return comm_agree(directory->comm, ok, error);
}
