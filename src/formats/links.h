// A rank's share of a gauge field on the host, for work that needs no device.
#pragma once

#include "io/sites.h"

typedef struct {
    const Comm *comm;
    const Lattice *lattice;
    int colours;
    double complex *values; // [site, x fastest][direction][row][column]
} Links;

// They begin as zeros.
Links links_create(const Comm *comm, const Lattice *lattice, int colours);
void links_destroy(Links *links);

// The same links, as a writer takes them.
Sites links_as_sites(const Links *links);

// Where a site lies along a direction, and within the layer of sites across that direction.
typedef struct {
    int coordinate, place_in_layer;
    int stride; // from the site to the next along the direction
} Bearing;

Bearing links_bearing(const Links *links, int site, int mu);

// Collective. The layer at a local coordinate along mu, of the rank above (side 1) or below (-1).
// The caller frees it.
void *links_fetch_layer(const Links *links, int mu, int coordinate, int side);

// Collective. Means of Re tr / N, and the largest distance of a link from the group.
// An open lattice is treated as by gauge_loops and gauge_distance_from_group. The plain plaquette,
// which other codes' headers state, is unweighted, with the missing ones as zeros.
double links_plaquette(const Links *links);
double links_plain_plaquette(const Links *links);
double links_trace(const Links *links);
double links_distance_from_group(const Links *links);

void links_project(Links *links);
