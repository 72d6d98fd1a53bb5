#include "gauge/files.h"

#include <stdlib.h>

#include "base/memory.h"
#include "field/transfer.h"

static const double DISTANCE_OF_ROUNDING = 1e-13, DISTANCE_LIMIT = 1e-4;

static double complex *host_links(const Gauge *gauge) {
    const Field *links = &gauge->links;
    return allocate((size_t)links->sites, sizeof(double complex) * 4 * links->layout.components);
}

static bool read_links(Gauge *gauge, const char *path, const GaugeHeader *header, Error *error) {
    if (header->colours != gauge->colours)
        return FAIL(error, STATUS_FILE, "%s: its links have %d colours, not %d", path,
                    header->colours, gauge->colours);
    const Domain *domain = gauge->domain;
    double complex *links = host_links(gauge);
    const bool ok = gauge_file_read(domain->comm, &domain->lattice, path, header, links, error);
    if (ok) {
        field_upload(&gauge->links, links);
        gauge_changed(gauge);
    }
    free(links);
    return ok;
}

bool gauge_load(Gauge *gauge, const char *path, const GaugeHeader *header, Loops *stored, Log *log,
                Error *error) {
    if (!read_links(gauge, path, header, error))
        return false;
    const double distance = gauge_distance_from_group(gauge);
    if (distance > DISTANCE_LIMIT)
        return FAIL(error, STATUS_FILE, "%s: its links are not in SU(%d); one is off by %.1e", path,
                    gauge->colours, distance);
    if (!header->has_checksum)
        log_notice(log, "%s has no checksum, so damage may go unnoticed", path);
    *stored = gauge_loops(gauge);
    if (distance > DISTANCE_OF_ROUNDING) {
        log_notice(log, "%s: its links are unitary only to %.1e, and are projected to SU(%d)", path,
                   distance, gauge->colours);
        gauge_project(gauge);
    }
    return true;
}

bool gauge_save(Gauge *gauge, const char *path, GaugeRecord record, Error *error) {
    const Domain *domain = gauge->domain;
    const Loops loops = gauge_loops(gauge);
    record.colours = gauge->colours;
    record.plaquette = loops.plaquette;
    record.rectangle = loops.rectangle;
    double complex *links = host_links(gauge);
    field_download(&gauge->links, links);
    const bool ok = gauge_file_write(domain->comm, &domain->lattice, path, &record, links, error);
    free(links);
    return ok;
}
