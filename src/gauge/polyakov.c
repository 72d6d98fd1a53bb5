#include "gauge/polyakov.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "field/slices.h"
#include "formats/link.h"

static void extend(Link *lines, const Link *next, int count) {
    for (int i = 0; i < count; i++)
        lines[i] = link_product(&lines[i], &next[i]);
}

// The products through this rank's time slices. The caller frees them.
static Link *local_lines(const Gauge *gauge, int count) {
    const Columns in_time = {&gauge->links, &gauge->links, .first = 3, .count = 1};
    Link *lines = allocate((size_t)count, sizeof *lines);
    memcpy(lines, columns_download(in_time, 0).values, count * sizeof *lines);
    for (int t = 1; t < gauge->domain->lattice.local[3]; t++)
        extend(lines, (const Link *)columns_download(in_time, t).values, count);
    return lines;
}

// Each round puts the rank's own piece before the line of the rank above. In the end every rank has
// the whole loop, begun at its own time.
double complex gauge_polyakov(const Gauge *gauge) {
    const Domain *domain = gauge->domain;
    const Grid *grid = &domain->lattice.grid;
    const int count = lattice_slice_sites(&domain->lattice);
    const size_t bytes = count * sizeof(Link);
    Link *own = local_lines(gauge, count), *lines = allocate(bytes, 1), *later = allocate(bytes, 1);
    memcpy(lines, own, bytes);
    const Shift down = {lines, later, bytes, grid_neighbour(grid, (int[]){0, 0, 0, -1}),
                        grid_neighbour(grid, (int[]){0, 0, 0, 1})};
    for (int round = 1; round < grid->shape[3]; round++) {
        comm_shift(domain->comm, &down, 1);
        memcpy(lines, own, bytes);
        extend(lines, later, count);
    }
    double complex sum = 0;
    for (int i = 0; i < count; i++)
        sum += link_trace(&lines[i]);
    comm_sum(domain->comm, (double *)&sum, 2);
    free(own);
    free(lines);
    free(later);
    return sum / ((double)count * comm_size(domain->comm) * LINK_COLOURS);
}
