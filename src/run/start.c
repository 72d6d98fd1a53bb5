#include "run/start.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "campaign/ensemble.h"
#include "formats/host.h"
#include "gauge/files.h"
#include "run/forecast.h"

static const double MOST_BYTES_TO_VERIFY = 4e9; // on a rank

static bool starts_from(const RunSettings *settings, const char *word) {
    return strcasecmp(settings->chain.start, word) == 0;
}

static bool starts_from_file(const RunSettings *settings) {
    return !starts_from(settings, "cold") && !starts_from(settings, "hot");
}

static const char *start_key(const RunSettings *settings) {
    return settings->algorithm == ALGORITHM_HMC ? "hmc.start" : "heatbath.start";
}

static GaugeOptions options_of(const RunSettings *settings) {
    GaugeOptions options = {.unverified = settings->start_unverified};
    memcpy(options.size, settings->lattice.size, sizeof options.size);
    return options;
}

static bool check_extents(const RunSettings *settings, const int size[4], const Input *input,
                          Error *error) {
    const int *wanted = settings->lattice.size;
    bool divides = dimensions_of(size) == dimensions_of(wanted);
    for (int mu = 0; mu < 4; mu++)
        divides &= wanted[mu] % size[mu] == 0;
    if (memcmp(size, wanted, 4 * sizeof *size) == 0 || (divides && settings->chain.tile))
        return true;
    const char *advice = divides
                             ? "; with tile = true beside this key, copies of it fill the lattice"
                         : settings->chain.tile ? ", and they do not divide it"
                                                : "";
    return REFUSE(input, start_key(settings), error,
                  "%s has the extents [%s], unlike lattice.size%s", settings->chain.start,
                  text_directions(size, size, ", ").text, advice);
}

static bool inspect_file(const Comm *comm, const RunSettings *settings, const Input *input,
                         GaugeHeader *header, Error *error) {
    Error cause = {0};
    const char *path = settings->chain.start;
    const GaugeOptions options = options_of(settings);
    char *couplings = NULL;
    const bool ok = gauge_file_inspect_together(comm, path, &options, header, &cause) &&
                    ON_ROOT(comm, ensemble_of_file(path, header, &couplings, &cause), &cause);
    free(couplings);
    if (!ok) {
        input_refuse(input, start_key(settings), error, "%s", cause.text);
        error->status = cause.status;
        return false;
    }
    if (header->colours != settings->action.gauge.colours)
        return REFUSE(input, start_key(settings), error, "%s has %d colours, unlike gauge.colours",
                      path, header->colours);
    const bool is_open = settings->lattice.time_boundary == TIME_OPEN;
    if (header->is_open && !(is_open && header->size[3] == settings->lattice.size[3]))
        return REFUSE(input, start_key(settings), error,
                      "%s is open in time, so the run must be too, with as many time slices", path);
    return check_extents(settings, header->size, input, error);
}

static void doubt_hot_start(const RunSettings *settings, const Input *input) {
    if (action_hisq_flavours(&settings->action) && !settings->chain.tune &&
        strcmp(settings->chain.start, "hot") == 0)
        input_notice(input, start_key(settings),
                     "random links give HISQ quarks very large forces; start from \"cold\" or "
                     "from a file");
}

bool start_check(const Comm *comm, const RunSettings *settings, const Input *input, Error *error) {
    GaugeHeader header = {0};
    doubt_hot_start(settings, input);
    if (starts_from_file(settings) && !inspect_file(comm, settings, input, &header, error))
        return false;
    const Lineage *parent = &header.lineage;
    if (parent->has_seed && parent->seed == settings->chain.seed &&
        parent->replica == settings->chain.replica)
        input_notice(
            input, start_key(settings),
            "this file's run had the same seed and replica, so the new run repeats its random "
            "numbers and is correlated with it; choose another replica");
    return true;
}

static bool judge(HostGauge *gauge, void *log, Error *error) {
    return gauge_file_judge(gauge->path, &gauge->header, &gauge->findings, log, error);
}

bool start_verify(const Comm *comm, const RunSettings *settings, Log *log, Error *error) {
    const GaugeOptions options = options_of(settings);
    if (!starts_from_file(settings))
        return true;
    if (forecast_state_bytes(settings) < MOST_BYTES_TO_VERIFY * comm_size(comm))
        return host_gauge_visit(comm, settings->chain.start, &options, judge, log, error);
    log_line(log, "# of the start file only the header is checked; lqcd info verifies all of it");
    return true;
}

static bool load(Gauge *gauge, const char *path, const GaugeHeader *header, Log *log,
                 Error *error) {
    return memcmp(header->size, gauge->domain->lattice.size, sizeof header->size) == 0
               ? gauge_load(gauge, path, header, NULL, &(StoredLoops){0}, log, error)
               : gauge_load_tiled(gauge, path, &header->options, log, error);
}

static bool load_and_open(Gauge *gauge, const char *path, const GaugeHeader *header, Log *log,
                          Error *error) {
    Lattice lattice = gauge->domain->lattice;
    lattice.is_open = false;
    Domain *domain = domain_create(gauge->domain->device, &lattice);
    Gauge *periodic = gauge_create(domain, gauge->colours);
    const bool ok = load(periodic, path, header, log, error);
    if (ok) {
        gauge_set_copy(gauge, &periodic->links);
        log_line(log, "%s is periodic, and its last time links are removed", path);
    }
    gauge_destroy(periodic);
    domain_destroy(domain);
    return ok;
}

bool start_links(Gauge *gauge, const RunSettings *settings, const Input *input, Log *log,
                 Error *error) {
    const ChainSettings *chain = &settings->chain;
    if (starts_from(settings, "cold")) {
        gauge_set_unit(gauge);
    } else if (starts_from(settings, "hot")) {
        const RandomStream stream = {(Word)chain->seed, (Word)chain->replica};
        gauge_set_random(gauge, stream_for(stream, RANDOM_HOT_START, 0));
    } else {
        GaugeHeader header = {0};
        if (!inspect_file(gauge->domain->comm, settings, input, &header, error))
            return false;
        return header.is_open == gauge->domain->lattice.is_open
                   ? load(gauge, chain->start, &header, log, error)
                   : load_and_open(gauge, chain->start, &header, log, error);
    }
    return true;
}
