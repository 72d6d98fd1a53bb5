#include "formats/host.h"

#include <string.h>

static bool visit(const Comm *comm, HostGauge *gauge, HostWork *work, void *context, Error *error) {
    LatticeSettings settings = {.time_boundary = gauge->header.is_open ? TIME_OPEN : TIME_PERIODIC};
    memcpy(settings.size, gauge->header.size, sizeof settings.size);
    Lattice lattice;
    if (!lattice_plan(&lattice, &settings, comm_size(comm), comm_rank(comm), error))
        return FAIL_WITHIN(error, "%s", gauge->path);
    gauge->links = links_create(comm, &lattice, gauge->header.colours);
    bool ok = gauge_file_read(&gauge->links, gauge->path, &gauge->header, &gauge->findings, error);
    if (ok) {
        gauge->findings.plaquette = links_plaquette(&gauge->links);
        gauge->findings.plain_plaquette =
            lattice.is_open ? links_plain_plaquette(&gauge->links) : gauge->findings.plaquette;
        gauge->findings.distance_from_group = links_distance_from_group(&gauge->links);
        ok = work(gauge, context, error);
    }
    links_destroy(&gauge->links);
    return ok;
}

bool host_gauge_visit(const Comm *comm, const char *path, const GaugeOptions *options,
                      HostWork *work, void *context, Error *error) {
    HostGauge gauge = {path};
    if (!gauge_file_inspect_together(comm, path, options, &gauge.header, error))
        return false;
    int ranks = comm_size(comm);
    while (!grid_exists(gauge.header.size, ranks))
        ranks--;
    Comm *team = comm_first_ranks(comm, ranks);
    const bool ok = !team || visit(team, &gauge, work, context, error);
    comm_destroy(team);
    return comm_agree(comm, ok, error);
}
