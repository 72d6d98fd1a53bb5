#include "gauge/files.h"

#include <string.h>

#include "field/slices.h"
#include "formats/host.h"
#include "gauge/polyakov.h"

static bool read_links(Gauge *gauge, const char *path, const GaugeHeader *header, ReadAhead *ahead,
                       GaugeFindings *findings, Error *error) {
    Links links = links_create(gauge->domain->comm, &gauge->domain->lattice, gauge->colours);
    const bool ok = read_ahead_finish(ahead, &links, path, header, findings, error);
    if (ok) {
        field_upload_slices(&gauge->links, links.values);
        gauge_changed(gauge);
    }
    links_destroy(&links);
    return ok;
}

bool gauge_load(Gauge *gauge, const char *path, const GaugeHeader *header, ReadAhead *ahead,
                StoredLoops *stored, Log *log, Error *error) {
    GaugeFindings findings;
    if (!read_links(gauge, path, header, ahead, &findings, error))
        return false;
    stored->loops = gauge_loops(gauge);
    findings.plaquette = stored->loops.plaquette;
    findings.plain_plaquette =
        gauge->domain->lattice.is_open ? gauge_plain_plaquette(gauge) : findings.plaquette;
    findings.distance_from_group = gauge_distance_from_group(gauge);
    if (!gauge_file_judge(path, header, &findings, log, error))
        return false;
    if (stored->wants_polyakov)
        stored->polyakov = gauge_polyakov(gauge);
    if (gauge_file_needs_projection(path, header, &findings, log))
        gauge_project(gauge);
    return true;
}

typedef struct {
    Links links;
    Log *log;
} Tiling;

static bool tile(HostGauge *small, void *context, Error *error) {
    const Tiling *tiling = context;
    if (!gauge_file_judge(small->path, &small->header, &small->findings, tiling->log, error))
        return false;
    if (gauge_file_needs_projection(small->path, &small->header, &small->findings, tiling->log))
        links_project(&small->links);
    const Lattice *lattice = tiling->links.lattice;
    const size_t numbers = (size_t)links_as_sites(&small->links).components;
    for (int site = 0; site < lattice->local_volume; site++) {
        int x[4];
        for (int mu = 0; mu < 4; mu++)
            x[mu] = (lattice->origin[mu] + links_bearing(&tiling->links, site, mu).coordinate) %
                    small->header.size[mu];
        memcpy(tiling->links.values + numbers * site,
               small->links.values + numbers * lattice_lexicographic(small->links.lattice, x),
               numbers * sizeof(double complex));
    }
    return true;
}

bool gauge_load_tiled(Gauge *gauge, const char *path, const GaugeOptions *options, Log *log,
                      Error *error) {
    const Comm *comm = gauge->domain->comm;
    Tiling tiling = {links_create(comm, &gauge->domain->lattice, gauge->colours), log};
    const bool ok = comm_agree(
        comm, host_gauge_visit(comm_alone(comm), path, options, tile, &tiling, error), error);
    if (ok) {
        field_upload_slices(&gauge->links, tiling.links.values);
        gauge_changed(gauge);
    }
    links_destroy(&tiling.links);
    return ok;
}

Sites gauge_as_sites(const Gauge *gauge) {
    const Field *links = &gauge->links;
    return (Sites){&gauge->domain->lattice, 4 * links->layout.components,
                   .device = {links, links, .count = 4}};
}

bool gauge_save(Gauge *gauge, Target target, GaugeRecord record, Error *error) {
    const Loops loops = gauge_loops(gauge);
    record.plaquette = loops.plaquette;
    record.rectangle = loops.rectangle;
    const Sites links = gauge_as_sites(gauge);
    return gauge_file_write(gauge->domain->comm, target, &record, &links, error);
}

void stored_loops_put(const StoredLoops *stored, const Gauge *gauge, Writer *file) {
    writer_put_text(file, "/", "time_boundary", TIME_BOUNDARIES[gauge->domain->lattice.is_open]);
    writer_put_numbers(file, "/", "plaquette", VALUE_REAL, &stored->loops.plaquette, 1);
    writer_put_numbers(file, "/", "rectangle", VALUE_REAL, &stored->loops.rectangle, 1);
    if (stored->wants_polyakov)
        writer_put_numbers(file, "/", "polyakov", VALUE_COMPLEX, &stored->polyakov, 1);
}
