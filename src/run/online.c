#include "run/online.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "gauge/files.h"
#include "gauge/polyakov.h"

#define FOLDER "%s/" ONLINE_FOLDER
#define NAME "%s.%06" PRId64 ".h5"

static const ResultKind *const RESULTS[] = {&GAUGE_RESULT, &CORRELATOR_RESULT};

static int64_t number_in(const char *name) {
    const char *dot = strchr(name, '.');
    return dot ? strtoll(dot + 1, NULL, 10) : 0;
}

// NULL if no result has this name.
static const ResultKind *result_named(const char *name) {
    const ResultKind *found = NULL;
    for (int i = 0; i < COUNT_OF(RESULTS); i++) {
        char *own = text_format(NAME, RESULTS[i]->name, number_in(name));
        found = strcmp(own, name) == 0 ? RESULTS[i] : found;
        free(own);
    }
    return found;
}

int64_t online_number(const char *name) {
    return result_named(name) ? number_in(name) : -1;
}

const char *online_group(const char *name, int index) {
    return measurements_online_group(result_named(name), index);
}

// One file, with the measurements that are due for it.
typedef struct {
    const Online *online;
    const ResultKind *kind;
    Chosen chosen;
    char *path;
} OnlineResult;

static Writer *begin_file(void *context) {
    const OnlineResult *result = context;
    const Online *online = result->online;
    const Chain *chain = online->chain;
    StoredLoops stored = {.loops = gauge_loops(chain->gauge),
                          .wants_polyakov = result->kind == &GAUGE_RESULT};
    if (stored.wants_polyakov)
        stored.polyakov = gauge_polyakov(chain->gauge);
    const Provenance provenance = chain_provenance(chain, online->provenance);
    Writer *file =
        writer_begin(online->directory->comm, (Target){&online->directory->files, result->path},
                     result->kind->format, &provenance);
    writer_put_numbers(file, "/", "number", VALUE_LONG, &chain->done, 1);
    writer_put_numbers(file, "/", "colours", VALUE_INT, &chain->gauge->colours, 1);
    writer_put_numbers(file, "/", "extents", VALUE_INT, chain->settings->lattice.size, 4);
    stored_loops_put(&stored, chain->gauge, file);
    const Quarks *quarks = &chain->settings->online.quarks;
    if (result->kind == &GAUGE_RESULT) // correlators bring their own
        quarks_put(quarks->items, quarks->count, quarks->boundary, file);
    return file;
}

static bool measure(OnlineResult *result, Error *error) {
    const Online *online = result->online;
    const Chain *chain = online->chain;
    char occasion[48];
    snprintf(occasion, sizeof occasion, " of trajectory %" PRId64, chain->done);
    const Task task = {.gauge = chain->gauge,
                       .stream = chain_task(chain, chain->done).stream,
                       .batch = online->batch,
                       .log = online->log,
                       .indent = "",
                       .occasion = occasion,
                       .context = result,
                       .begin_file = begin_file};
    if (measurements_run(&chain->settings->online, result->chosen, task, error))
        return true;
    if (error->status == STATUS_NUMERICAL)
        log_notice(online->log, "%s is left out: %s", result->path, error->text);
    return error->status == STATUS_NUMERICAL;
}

static bool measure_as_step(OnlineResult *result, Error *error) {
    RunDirectory *directory = result->online->directory;
    const Domain *domain = result->online->chain->gauge->domain;
    if (!pause_allows_step(domain->pause))
        return FAIL_LOGGED(error, STATUS_PAUSED);
    char *folder = text_format(FOLDER, directory->path);
    const bool has_folder =
        ON_ROOT(domain->comm,
                directory_check(&directory->files, error) && folder_create(folder, error), error);
    free(folder);
    if (!has_folder || !measure(result, error))
        return false;
    pause_end_step(domain->pause);
    return true;
}

static bool measure_if_due(const Online *online, const ResultKind *kind, Error *error) {
    const Chain *chain = online->chain;
    OnlineResult result = {.online = online,
                           .kind = kind,
                           .chosen = measurements_due(&chain->settings->online, kind, chain->done)};
    if (!result.chosen || chain->done == 0)
        return true;
    const Comm *comm = chain->gauge->domain->comm;
    result.path = text_format(FOLDER "/" NAME, online->directory->path, kind->name, chain->done);
    bool exists = false;
    const bool ok = ON_ROOT(comm, file_exists(result.path, &exists, error), error) &&
                    (comm_any(comm, exists) || measure_as_step(&result, error));
    free(result.path);
    return ok;
}

bool online_measure(const Online *online, Error *error) {
    for (int i = 0; i < COUNT_OF(RESULTS); i++)
        if (!measure_if_due(online, RESULTS[i], error))
            return false;
    return true;
}
