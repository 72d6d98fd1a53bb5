// Sums of products of links along paths. All calls are collective.
#pragma once

#include "gauge/gauge.h"
#include "gauge/orbits.h"

// A table on the device, and the up-to-date ghosts that its paths reach.
typedef struct {
    Buffer *table; // the caller releases it
    int count;
    const GaugeGhosts *ghosts;
} Walk;

#define ARG_WALK(walk) ARG_BUFFER((walk).table), ARG_INT((walk).count)

// Frees the table's paths.
Walk walk_prepare(Gauge *gauge, PathTable table);

// The sums of weight (1 - Re tr / N), and of the weight, over all images of closed paths at all
// sites where they fit. The weight is the coefficient, times that of spatial_loop_weight.
typedef struct {
    double action, weight;
} LoopSums;

LoopSums gauge_loop_sums(Gauge *gauge, PathList closed, double cg);

// New links, for the caller to destroy: the sums of those open paths that end `distance` sites
// away. They are in no group.
Gauge *gauge_create_path_sum(Gauge *gauge, PathList open, int distance);

// New links, for the caller to destroy, moved by one site in x, which exchanges the parities.
Gauge *gauge_create_translated(Gauge *gauge);
