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

// The sum of coefficient (1 - Re tr / N) over all sites and all images of closed paths.
double gauge_loop_action(Gauge *gauge, PathList closed);

// New links, for the caller to destroy: the sums of those open paths that end `distance` sites
// away. They are projected to U(N) if asked, and otherwise in no group.
Gauge *gauge_create_path_sum(Gauge *gauge, PathList open, int distance, bool is_unitarised);
