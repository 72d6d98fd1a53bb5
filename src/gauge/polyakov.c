#include "gauge/polyakov.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "field/slices.h"
#include "formats/link.h"

// The numbers in a matrix for each site of a time slice.
static size_t slice_numbers(const Gauge *gauge) {
    return (size_t)lattice_slice_sites(&gauge->domain->lattice) * gauge->colours * gauge->colours;
}

static void extend(const Gauge *gauge, double complex *lines, const double complex *next) {
    const size_t entries = (size_t)gauge->colours * gauge->colours;
    for (size_t i = 0; i < slice_numbers(gauge); i += entries) {
        double complex longer[MAX_COLOURS * MAX_COLOURS];
        link_product(gauge->colours, longer, lines + i, next + i);
        memcpy(lines + i, longer, entries * sizeof *lines);
    }
}

// The products through this rank's time slices. The caller frees them.
static double complex *local_lines(const Gauge *gauge) {
    const Columns in_time = {&gauge->links, &gauge->links, .first = 3, .count = 1};
    double complex *lines = allocate(slice_numbers(gauge), sizeof *lines);
    memcpy(lines, columns_download(in_time, 0).values, slice_numbers(gauge) * sizeof *lines);
    for (int t = 1; t < gauge->domain->lattice.local[3]; t++)
        extend(gauge, lines, columns_download(in_time, t).values);
    return lines;
}

// Each round puts the rank's own piece before the line of the rank above. In the end every rank has
// the whole loop, begun at its own time.
double complex gauge_polyakov(const Gauge *gauge) {
    const Domain *domain = gauge->domain;
    const Grid *grid = &domain->lattice.grid;
    const int colours = gauge->colours, count = lattice_slice_sites(&domain->lattice);
    const size_t bytes = slice_numbers(gauge) * sizeof(double complex);
    double complex *own = local_lines(gauge), *lines = allocate(bytes, 1),
                   *later = allocate(bytes, 1);
    memcpy(lines, own, bytes);
    const Shift down = {lines, later, bytes, grid_neighbour(grid, (int[]){0, 0, 0, -1}),
                        grid_neighbour(grid, (int[]){0, 0, 0, 1})};
    for (int round = 1; round < grid->shape[3]; round++) {
        comm_shift(domain->comm, &down, 1);
        memcpy(lines, own, bytes);
        extend(gauge, lines, later);
    }
    double complex sum = 0;
    for (size_t i = 0; i < (size_t)count; i++)
        sum += link_trace(colours, lines + i * colours * colours);
    comm_sum(domain->comm, (double *)&sum, 2);
    free(own);
    free(lines);
    free(later);
    return sum / ((double)count * comm_size(domain->comm) * colours);
}
