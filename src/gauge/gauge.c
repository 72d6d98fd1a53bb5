#include "gauge/gauge.h"

#include <assert.h>
#include <stdlib.h>

#include "base/memory.h"
#include "field/columns.h"
#include "field/linear.h"
#include "field/sums.h"
#include "field/sweep.h"

Gauge *gauge_create(Domain *domain, int colours) {
    Gauge *gauge = allocate(1, sizeof *gauge);
    *gauge = (Gauge){domain, colours, .edges = lattice_edges(&domain->lattice), .version = 1};
    gauge->links = field_create(domain, ALL_SITES, (Layout){64, 4, colours * colours});
    return gauge;
}

Gauge *gauge_create_copy(const Gauge *gauge) {
    Gauge *copy = gauge_create(gauge->domain, gauge->colours);
    gauge_set_copy(copy, &gauge->links);
    return copy;
}

void gauge_destroy(Gauge *gauge) {
    if (!gauge)
        return;
    field_destroy(&gauge->links);
    for (int i = 0; i < 4 * MAX_PATH_STEPS; i++)
        field_destroy(&gauge->ghosts[i / 4][i % 4].links);
    free(gauge);
}

void gauge_changed(Gauge *gauge) {
    gauge->version++;
}

Kernel gauge_kernel(const Gauge *gauge, const GaugeGhosts *ghosts, const char *file,
                    const char *name) {
    return (Kernel){file, name, ghosts ? ghosts->halo->definitions : NULL,
                    .defines = {{"BITS", 64}, {"COLOURS", gauge->colours}}};
}

static void clear_missing_links(Field *field) {
    const Lattice *lattice = &field->domain->lattice;
    if (lattice->is_open)
        field_scale_links(field, lattice->size[3] - 1, 1, 0);
    if (lattice_dimensions(lattice) < 4)
        field_keep_columns(field, lattice_directions(lattice));
}

static void update_links(Gauge *gauge, const char *name) {
    const Kernel kernel = gauge_kernel(gauge, NULL, "gauge/update.cl", name);
    const int sites = gauge->links.sites;
    LAUNCH(gauge->domain->device, kernel, summing_range(sites, 4), ARG_FIELD(&gauge->links),
           ARG_INT(sites));
    clear_missing_links(&gauge->links);
    gauge_changed(gauge);
}

void gauge_set_unit(Gauge *gauge) {
    update_links(gauge, "set_unit");
}

void gauge_project(Gauge *gauge) {
    update_links(gauge, "project_links");
}

void gauge_set_random(Gauge *gauge, RandomStream stream) {
    field_gaussian(&gauge->links, stream, 1);
    gauge_project(gauge);
    gauge_project(gauge); // nearly parallel rows lose digits the first time
}

void gauge_set_copy(Gauge *gauge, const Field *links) {
    field_copy(&gauge->links, links);
    clear_missing_links(&gauge->links);
    gauge_changed(gauge);
}

void gauge_drift(Gauge *gauge, const Field *momenta, double step) {
    const Kernel kernel = gauge_kernel(gauge, NULL, "gauge/update.cl", "drift");
    SWEEP(sweep_over(momenta), kernel, ARG_UPDATED(&gauge->links), ARG_INT(momenta->sites),
          ARG_FIELD(momenta), ARG_DOUBLE(step));
    gauge_changed(gauge);
}

double gauge_distance_from_group(const Gauge *gauge) {
    Kernel kernel = gauge_kernel(gauge, NULL, "gauge/update.cl", "distance_from_group");
    const int sites = gauge->links.sites;
    const Lattice *lattice = &gauge->domain->lattice;
    if (lattice_dimensions(lattice) < 4)
        kernel_define(&kernel, "DIRECTION_MASK", (int)lattice_directions(lattice));
    Sums sums = sums_create(gauge->domain, sites, 4);
    LAUNCH(gauge->domain->device, kernel, summing_range(sites, 4), ARG_BUFFER(sums.partials),
           ARG_FIELD(&gauge->links), ARG_INT(sites), ARG_INT(lattice_slice_sites(lattice) / 2),
           ARG_EDGES(gauge));
    const double distance = sums_maximum(&sums);
    sums_destroy(&sums);
    return distance;
}

const GaugeGhosts *gauge_ghosts(Gauge *gauge, int depth) {
    return gauge_ghosts_within(gauge, (Reach){depth, .axes = 2});
}

const GaugeGhosts *gauge_ghosts_within(Gauge *gauge, Reach reach) {
    assert(reach.depth >= 1 && reach.depth <= MAX_PATH_STEPS);
    GaugeGhosts *ghosts = &gauge->ghosts[reach.depth - 1][reach.axes - 1];
    if (!ghosts->halo) {
        ghosts->halo =
            halo_of(gauge->domain, (Stencil){reach.depth, .crossings = reach.axes, ALL_SITES});
        ghosts->links = halo_field(ghosts->halo, gauge->links.layout);
    }
    if (ghosts->version != gauge->version)
        halo_exchange(ghosts->halo, &ghosts->links, &gauge->links);
    ghosts->version = gauge->version;
    return ghosts;
}

Field algebra_field(const Gauge *gauge) {
    return field_create(gauge->domain, ALL_SITES,
                        (Layout){64, 4, gauge->colours * gauge->colours / 2});
}

void algebra_gaussian(const Gauge *gauge, Field *field, RandomStream stream) {
    field_gaussian_reals(field, stream, 1, gauge->colours * gauge->colours - 1);
    clear_missing_links(field);
}
