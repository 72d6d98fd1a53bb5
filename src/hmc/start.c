#include "hmc/start.h"

#include <string.h>

#include "gauge/files.h"

static bool starts_from(const RunSettings *settings, const char *word) {
    return strcasecmp(settings->chain.start, word) == 0;
}

static bool inspect_file(const Comm *comm, const RunSettings *settings, const Input *input,
                         GaugeHeader *header, Error *error) {
    Error cause = {0};
    const char *key = settings->algorithm == ALGORITHM_HMC ? "hmc.start" : "heatbath.start";
    const char *path = settings->chain.start;
    GaugeOptions options = {.unverified = settings->start_unverified};
    memcpy(options.size, settings->lattice.size, sizeof options.size);
    if (!gauge_file_inspect_together(comm, path, &options, header, &cause)) {
        input_refuse(input, key, error, "%s", cause.text);
        error->status = cause.status;
        return false;
    }
    if (header->colours != settings->action.gauge.colours)
        return REFUSE(input, key, error, "%s has %d colours, unlike gauge.colours", path,
                      header->colours);
    const int *size = header->size;
    return memcmp(size, settings->lattice.size, sizeof header->size) == 0 ||
           REFUSE(input, key, error, "%s has the extents [%d, %d, %d, %d], unlike lattice.size",
                  path, size[0], size[1], size[2], size[3]);
}

bool start_check(const Comm *comm, const RunSettings *settings, const Input *input, Error *error) {
    GaugeHeader header = {0};
    return starts_from(settings, "cold") || starts_from(settings, "hot") ||
           inspect_file(comm, settings, input, &header, error);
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
        return inspect_file(gauge->domain->comm, settings, input, &header, error) &&
               gauge_load(gauge, chain->start, &header, &(StoredLoops){0}, log, error);
    }
    return true;
}
