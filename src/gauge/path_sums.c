#include "gauge/path_sums.h"

#include <stdlib.h>

#include "field/sums.h"
#include "field/sweep.h"

// Work-items that divide the loops of a site among them.
enum { SHARERS = 2 };

Walk walk_prepare(Gauge *gauge, PathTable table) {
    const size_t bytes = sizeof *table.paths * table.directions * table.count;
    const Walk walk = {buffer_acquire(gauge->domain->device, bytes), table.count,
                       gauge_ghosts_within(gauge, table.reach)};
    if (bytes)
        buffer_write(walk.table, 0, bytes, table.paths);
    free(table.paths);
    return walk;
}

LoopSums gauge_loop_sums(Gauge *gauge, PathList closed, double cg) {
    const Walk walk = walk_prepare(gauge, orbits_of_loops(closed));
    const Kernel kernel = gauge_kernel(gauge, walk.ghosts, "gauge/along_paths.cl", "loop_action");
    const int sites = gauge->links.sites;
    Sums sums = sums_create(gauge->domain, sites, SHARERS);
    LAUNCH(gauge->domain->device, kernel, summing_range(sites, SHARERS), ARG_BUFFER(sums.partials),
           ARG_FIELD(&gauge->links), ARG_FIELD(&walk.ghosts->links), ARG_WALK(walk),
           ARG_EDGES(gauge), ARG_DOUBLE(cg));
    LoopSums shares[SHARERS];
    sums_global(&sums, 2, (double *)shares);
    sums_destroy(&sums);
    buffer_release(walk.table);
    return (LoopSums){shares[0].action + shares[1].action, shares[0].weight + shares[1].weight};
}

Gauge *gauge_create_path_sum(Gauge *gauge, PathList open, int distance) {
    Gauge *sum = gauge_create(gauge->domain, gauge->colours);
    const Walk walk = walk_prepare(gauge, orbits_of_links(open, 4, distance));
    const Kernel kernel = gauge_kernel(gauge, walk.ghosts, "gauge/along_paths.cl", "sum_paths");
    SWEEP(sweep_over(&sum->links), kernel, ARG_FIELD(&sum->links), ARG_FIELD(&gauge->links),
          ARG_FIELD(&walk.ghosts->links), ARG_WALK(walk));
    buffer_release(walk.table);
    return sum;
}

Gauge *gauge_create_translated(Gauge *gauge) {
    Gauge *moved = gauge_create(gauge->domain, gauge->colours);
    const GaugeGhosts *ghosts = gauge_ghosts(gauge, 1);
    const Kernel kernel = gauge_kernel(gauge, ghosts, "gauge/along_paths.cl", "translate");
    SWEEP(sweep_over(&moved->links), kernel, ARG_FIELD(&moved->links), ARG_FIELD(&gauge->links),
          ARG_FIELD(&ghosts->links));
    return moved;
}
