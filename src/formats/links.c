#include "formats/links.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "comm/messages.h"
#include "formats/link.h"

// Of the link in a direction at a site, within links or a layer of them.
static size_t place_of(const Links *links, int site, int mu) {
    return (4 * (size_t)site + mu) * links->colours * links->colours;
}

Links links_create(const Comm *comm, const Lattice *lattice, int colours) {
    Links links = {comm, lattice, colours};
    links.values = allocate(place_of(&links, lattice->local_volume, 0), sizeof *links.values);
    return links;
}

void links_destroy(Links *links) {
    free(links->values);
    links->values = NULL;
}

Sites links_as_sites(const Links *links) {
    return (Sites){links->lattice, 4 * links->colours * links->colours, links->values};
}

Bearing links_bearing(const Links *links, int site, int mu) {
    const int *local = links->lattice->local;
    int stride = 1;
    for (int nu = 0; nu < mu; nu++)
        stride *= local[nu];
    const int line = site / stride;
    return (Bearing){line % local[mu], site % stride + line / local[mu] * stride, stride};
}

void *links_fetch_layer(const Links *links, int mu, int coordinate, int side) {
    const Lattice *lattice = links->lattice;
    const size_t count = (size_t)(lattice->local_volume / lattice->local[mu]);
    const size_t site_bytes = place_of(links, 1, 0) * sizeof(double complex);
    double complex *own = allocate(count, site_bytes), *fetched = allocate(count, site_bytes);
    for (int site = 0; site < lattice->local_volume; site++) {
        const Bearing bearing = links_bearing(links, site, mu);
        if (bearing.coordinate == coordinate)
            memcpy(own + place_of(links, bearing.place_in_layer, 0),
                   links->values + place_of(links, site, 0), site_bytes);
    }
    int from[4] = {0}, to[4] = {0};
    from[mu] = side;
    to[mu] = -side;
    const Shift shift = {own, fetched, count * site_bytes, grid_neighbour(&lattice->grid, to),
                         grid_neighbour(&lattice->grid, from)};
    comm_shift(links->comm, shift);
    free(own);
    return fetched;
}

static double mean_over_lattice(const Links *links, long double sum, int terms_per_site) {
    double total = (double)sum;
    comm_sum(links->comm, &total, 1);
    return total / ((double)links->lattice->volume * terms_per_site * links->colours);
}

// U_mu(x) U_nu(x + mu)
static void corner(double complex *out, const Links *links, int site, int mu, int nu,
                   double complex *const above[4]) {
    const Bearing bearing = links_bearing(links, site, mu);
    const double complex *next = bearing.coordinate + 1 < links->lattice->local[mu]
                                     ? links->values + place_of(links, site + bearing.stride, nu)
                                     : above[mu] + place_of(links, bearing.place_in_layer, nu);
    link_product(links->colours, out, links->values + place_of(links, site, mu), next);
}

static double plaquettes_at(const Links *links, int site, double complex *const above[4],
                            double cg) {
    const double spatial = spatial_loop_weight(lattice_edges(links->lattice),
                                               site / lattice_slice_sites(links->lattice), cg);
    double sum = 0;
    for (int mu = 0; mu < 4; mu++) {
        for (int nu = 0; nu < mu; nu++) {
            double complex ways[2][MAX_COLOURS * MAX_COLOURS];
            corner(ways[0], links, site, mu, nu, above);
            corner(ways[1], links, site, nu, mu, above);
            sum += (mu < 3 ? spatial : 1) * link_overlap(links->colours, ways[0], ways[1]);
        }
    }
    return sum;
}

static double weighted_plaquette(const Links *links, double cg) {
    double complex *above[4];
    for (int mu = 0; mu < 4; mu++)
        above[mu] = links_fetch_layer(links, mu, 0, 1);
    long double sum = 0;
    for (int site = 0; site < links->lattice->local_volume; site++)
        sum += plaquettes_at(links, site, above, cg);
    for (int mu = 0; mu < 4; mu++)
        free(above[mu]);
    return mean_over_lattice(links, sum, lattice_planes(links->lattice));
}

double links_plaquette(const Links *links) {
    const Lattice *lattice = links->lattice;
    return weighted_plaquette(links, 1) * (lattice->size[3] / lattice_loop_times(lattice, 1, 1));
}

double links_plain_plaquette(const Links *links) {
    return weighted_plaquette(links, 2);
}

double links_trace(const Links *links) {
    long double sum = 0;
    for (int site = 0; site < links->lattice->local_volume; site++)
        for (int mu = 0; mu < 4; mu++)
            sum += creal(link_trace(links->colours, links->values + place_of(links, site, mu)));
    return mean_over_lattice(links, sum, lattice_dimensions(links->lattice));
}

static bool is_missing(const Links *links, int site, int mu) {
    const Lattice *lattice = links->lattice;
    return lattice_lacks(lattice, mu) ||
           (mu == 3 && site / lattice_slice_sites(lattice) == lattice_edges(lattice).last);
}

static double distance_of(const Links *links, int site, int mu) {
    const double complex *u = links->values + place_of(links, site, mu);
    if (!is_missing(links, site, mu))
        return link_distance_from_group(links->colours, u);
    const double size = sqrt(link_overlap(links->colours, u, u));
    return isfinite(size) ? size : INFINITY;
}

double links_distance_from_group(const Links *links) {
    double largest = 0;
    for (int site = 0; site < links->lattice->local_volume; site++)
        for (int mu = 0; mu < 4; mu++)
            largest = fmax(largest, distance_of(links, site, mu));
    comm_maximum(links->comm, &largest, 1);
    return largest;
}

void links_project(Links *links) {
    for (int site = 0; site < links->lattice->local_volume; site++)
        for (int mu = 0; mu < 4; mu++)
            if (!is_missing(links, site, mu))
                link_project(links->colours, links->values + place_of(links, site, mu));
}
