#include "hmc/online.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "gauge/polyakov.h"
#include "measure/correlator_file.h"
#include "measure/gauge_observables.h"
#include "measure/hadrons.h"

#define FOLDER "%s/" ONLINE_FOLDER
#define NAME "%s.%06" PRId64 ".h5"

typedef struct {
    const char *name;
    bool (*measure)(const Online *online, const char *path, Error *error);
} Kind;

static Writer *begin_result(const Online *online, const char *path, const char *format) {
    const Provenance provenance = chain_provenance(online->chain, online->provenance);
    Writer *file = writer_begin(online->directory->comm, (Target){&online->directory->files, path},
                                format, &provenance);
    writer_put_numbers(file, "/", "number", VALUE_LONG, &online->chain->done, 1);
    writer_put_numbers(file, "/", "colours", VALUE_INT, &online->chain->gauge->colours, 1);
    writer_put_numbers(file, "/", "extents", VALUE_INT, online->chain->settings->lattice.size, 4);
    return file;
}

static ObservableSettings wanted_observables(const Chain *chain) {
    return (ObservableSettings){chain->settings->online.flow};
}

static bool measure_flow(const Online *online, const char *path, Error *error) {
    Gauge *gauge = online->chain->gauge;
    const ObservableSettings wanted = wanted_observables(online->chain);
    Observables observables = {{gauge_loops(gauge), .polyakov = gauge_polyakov(gauge)}};
    bool ok = observables_measure(&observables, gauge, &wanted, error);
    if (ok) {
        char *label = text_format("flow of trajectory %" PRId64, online->chain->done);
        observables_log(&observables, online->log, label);
        free(label);
        Writer *file = begin_result(online, path, OBSERVABLES_FORMAT);
        observables_put(&observables, file);
        ok = writer_publish(file, error);
    }
    observables_destroy(&observables);
    return ok;
}

static HadronPlan plan_of(const Chain *chain, int batch) {
    const HadronSettings *settings = &chain->settings->online.correlators.hadrons;
    return (HadronPlan){settings, chain->gauge->colours, settings->channels, batch};
}

static bool measure_correlators(const Online *online, const char *path, Error *error) {
    const Chain *chain = online->chain;
    const HadronPlan plan = plan_of(chain, online->batch);
    Hadrons hadrons = hadrons_create(chain->gauge, &plan, chain_task(chain, chain->done).stream);
    bool ok = true;
    while (ok && hadrons.next < propagator_count(plan.settings))
        ok = hadrons_advance(&hadrons, NULL, NULL, online->log, error);
    if (ok) {
        Writer *file = begin_result(online, path, CORRELATORS_FORMAT);
        correlator_file_put(&hadrons.correlators, gauge_loops(chain->gauge), file, online->log);
        ok = writer_publish(file, error);
    } else if (error->status == STATUS_NUMERICAL) {
        log_notice(online->log, "%s is left out: %s", path, error->text);
        ok = true;
    }
    hadrons_destroy(&hadrons);
    return ok;
}

static const Kind FLOW = {"gauge", measure_flow}, CORRELATORS = {"corr", measure_correlators};

static bool is_named(Kind kind, int64_t number, const char *name) {
    char *own = text_format(NAME, kind.name, number);
    const bool is_own = strcmp(own, name) == 0;
    free(own);
    return is_own;
}

int64_t online_number(const char *name) {
    const char *dot = strchr(name, '.');
    const int64_t number = dot ? strtoll(dot + 1, NULL, 10) : 0;
    return is_named(FLOW, number, name) || is_named(CORRELATORS, number, name) ? number : -1;
}

const char *online_group(const char *name) {
    return is_named(FLOW, online_number(name), name) ? "flow" : "correlators";
}

static bool measure_as_step(const Online *online, Kind kind, const char *path, Error *error) {
    const Domain *domain = online->chain->gauge->domain;
    if (!pause_allows_step(domain->pause))
        return FAIL_LOGGED(error, STATUS_PAUSED);
    char *folder = text_format(FOLDER, online->directory->path);
    const bool has_folder = ON_ROOT(
        domain->comm,
        directory_check(&online->directory->files, error) && folder_create(folder, error), error);
    free(folder);
    if (!has_folder || !kind.measure(online, path, error))
        return false;
    pause_end_step(domain->pause);
    return true;
}

// `every` is 0 for a group that is absent.
static bool measure_if_due(const Online *online, Kind kind, int every, Error *error) {
    const Chain *chain = online->chain;
    if (!every || chain->done == 0 || chain->done % every)
        return true;
    const Comm *comm = chain->gauge->domain->comm;
    char *path = text_format(FOLDER "/" NAME, online->directory->path, kind.name, chain->done);
    bool exists = false;
    const bool ok = ON_ROOT(comm, file_exists(path, &exists, error), error) &&
                    (comm_any(comm, exists) || measure_as_step(online, kind, path, error));
    free(path);
    return ok;
}

bool online_measure(const Online *online, Error *error) {
    const OnlineSettings *settings = &online->chain->settings->online;
    return measure_if_due(online, FLOW, settings->flow.every, error) &&
           measure_if_due(online, CORRELATORS, settings->correlators.every, error);
}

void online_rehearse(const Chain *chain, int batch) {
    const ObservableSettings wanted = wanted_observables(chain);
    const HadronPlan plan = plan_of(chain, batch);
    observables_rehearse(chain->gauge, &wanted);
    if (chain->settings->online.correlators.given)
        hadrons_rehearse(chain->gauge, &plan);
}
