#include "formats/host.h"

#include <string.h>

bool host_gauge_read(HostGauge *gauge, const Comm *comm, const char *path,
                     const GaugeOptions *options, Error *error) {
    *gauge = (HostGauge){0};
    if (!gauge_file_inspect_together(comm, path, options, &gauge->header, error))
        return false;
    LatticeSettings settings = {0};
    memcpy(settings.size, gauge->header.size, sizeof settings.size);
    if (!lattice_plan(&gauge->lattice, &settings, comm_size(comm), comm_rank(comm), error))
        return FAIL_WITHIN(error, "%s", path);
    gauge->links = links_create(comm, &gauge->lattice);
    if (!gauge_file_read(&gauge->links, path, &gauge->header, &gauge->findings, error)) {
        host_gauge_destroy(gauge);
        return false;
    }
    gauge->findings.plaquette = links_plaquette(&gauge->links);
    gauge->findings.distance_from_group = links_distance_from_group(&gauge->links);
    return true;
}

void host_gauge_destroy(HostGauge *gauge) {
    links_destroy(&gauge->links);
    gauge->links.sites = NULL;
}
