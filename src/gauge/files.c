#include "gauge/files.h"

#include "field/transfer.h"
#include "gauge/polyakov.h"

static bool read_links(Gauge *gauge, const char *path, const GaugeHeader *header,
                       GaugeFindings *findings, Error *error) {
    Links links = links_create(gauge->domain->comm, &gauge->domain->lattice, gauge->colours);
    const bool ok = gauge_file_read(&links, path, header, findings, error);
    if (ok) {
        field_upload(&gauge->links, links.values);
        gauge_changed(gauge);
    }
    links_destroy(&links);
    return ok;
}

bool gauge_load(Gauge *gauge, const char *path, const GaugeHeader *header, StoredLoops *stored,
                Log *log, Error *error) {
    GaugeFindings findings;
    if (!read_links(gauge, path, header, &findings, error))
        return false;
    stored->loops = gauge_loops(gauge);
    findings.plaquette = stored->loops.plaquette;
    findings.distance_from_group = gauge_distance_from_group(gauge);
    if (!gauge_file_judge(path, header, &findings, log, error))
        return false;
    if (stored->wants_polyakov)
        stored->polyakov = gauge_polyakov(gauge);
    if (gauge_file_needs_projection(path, header, &findings, log))
        gauge_project(gauge);
    return true;
}

Sites gauge_as_sites(const Gauge *gauge) {
    const Field *links = &gauge->links;
    return (Sites){&gauge->domain->lattice, 4 * links->layout.components,
                   .device = {links, links, .count = 4}};
}

bool gauge_save(Gauge *gauge, const char *path, GaugeRecord record, Error *error) {
    const Loops loops = gauge_loops(gauge);
    record.plaquette = loops.plaquette;
    record.rectangle = loops.rectangle;
    const Sites links = gauge_as_sites(gauge);
    return gauge_file_write(gauge->domain->comm, path, &record, &links, error);
}
