#include "formats/links.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

Links links_create(const Comm *comm, const Lattice *lattice) {
    return (Links){comm, lattice, allocate((size_t)lattice->local_volume, sizeof(SiteLinks))};
}

void links_destroy(Links *links) {
    free(links->sites);
    links->sites = NULL;
}

Sites links_as_sites(const Links *links) {
    return (Sites){links->lattice, 4 * LINK_COLOURS * LINK_COLOURS,
                   (const double complex *)links->sites};
}

Bearing links_bearing(const Links *links, int site, int mu) {
    const int *local = links->lattice->local;
    int stride = 1;
    for (int nu = 0; nu < mu; nu++)
        stride *= local[nu];
    const int line = site / stride;
    return (Bearing){line % local[mu], site % stride + line / local[mu] * stride, stride};
}

SiteLinks *links_fetch_layer(const Links *links, int mu, int coordinate, int side) {
    const Lattice *lattice = links->lattice;
    const size_t count = (size_t)(lattice->local_volume / lattice->local[mu]);
    SiteLinks *own = allocate(count, sizeof *own), *fetched = allocate(count, sizeof *fetched);
    for (int site = 0; site < lattice->local_volume; site++) {
        const Bearing bearing = links_bearing(links, site, mu);
        if (bearing.coordinate == coordinate)
            memcpy(own[bearing.place_in_layer], links->sites[site], sizeof *own);
    }
    int from[4] = {0}, to[4] = {0};
    from[mu] = side;
    to[mu] = -side;
    const Shift shift = {own, fetched, count * sizeof *own, grid_neighbour(&lattice->grid, to),
                         grid_neighbour(&lattice->grid, from)};
    comm_shift(links->comm, &shift, 1);
    free(own);
    return fetched;
}

static double mean_over_lattice(const Links *links, long double sum, int terms_per_site) {
    double total = (double)sum;
    comm_sum(links->comm, &total, 1);
    return total / ((double)links->lattice->volume * terms_per_site * LINK_COLOURS);
}

static double plaquettes_at(const Links *links, int site, SiteLinks *const above[4]) {
    const Link *here = links->sites[site], *next[4];
    for (int mu = 0; mu < 4; mu++) {
        const Bearing bearing = links_bearing(links, site, mu);
        next[mu] = bearing.coordinate + 1 < links->lattice->local[mu]
                       ? links->sites[site + bearing.stride]
                       : above[mu][bearing.place_in_layer];
    }
    double sum = 0;
    for (int mu = 0; mu < 4; mu++) {
        for (int nu = 0; nu < mu; nu++) {
            const Link one_way = link_product(&here[mu], &next[mu][nu]);
            const Link other_way = link_product(&here[nu], &next[nu][mu]);
            sum += link_overlap(&one_way, &other_way);
        }
    }
    return sum;
}

double links_plaquette(const Links *links) {
    SiteLinks *above[4];
    for (int mu = 0; mu < 4; mu++)
        above[mu] = links_fetch_layer(links, mu, 0, 1);
    long double sum = 0;
    for (int site = 0; site < links->lattice->local_volume; site++)
        sum += plaquettes_at(links, site, above);
    for (int mu = 0; mu < 4; mu++)
        free(above[mu]);
    return mean_over_lattice(links, sum, 6);
}

double links_trace(const Links *links) {
    long double sum = 0;
    for (int site = 0; site < links->lattice->local_volume; site++)
        for (int mu = 0; mu < 4; mu++)
            sum += creal(link_trace(&links->sites[site][mu]));
    return mean_over_lattice(links, sum, 4);
}

double links_distance_from_group(const Links *links) {
    double largest = 0;
    for (int site = 0; site < links->lattice->local_volume; site++)
        for (int mu = 0; mu < 4; mu++)
            largest = fmax(largest, link_distance_from_group(&links->sites[site][mu]));
    comm_maximum(links->comm, &largest, 1);
    return largest;
}

void links_project(Links *links) {
    for (int site = 0; site < links->lattice->local_volume; site++)
        for (int mu = 0; mu < 4; mu++)
            link_project(&links->sites[site][mu]);
}
