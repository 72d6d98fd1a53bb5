#include "gauge/polyakov.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "comm/messages.h"
#include "field/sums.h"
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

static size_t line_bytes(const Gauge *gauge, bool only_traces) {
    const size_t sites = (size_t)lattice_slice_sites(&gauge->domain->lattice);
    return (only_traces ? sites : slice_numbers(gauge)) * sizeof(double complex);
}

// The products through this rank's time slices, or only their traces.
static Buffer *lines_on_device(const Gauge *gauge, bool only_traces) {
    Device *device = gauge->domain->device;
    const int sites = lattice_slice_sites(&gauge->domain->lattice);
    Buffer *buffer = buffer_acquire(device, line_bytes(gauge, only_traces));
    const Kernel kernel = gauge_kernel(gauge, NULL, "gauge/polyakov.cl", "time_lines");
    LAUNCH(device, kernel, ((Range){{sites, 1}, {GROUP, 1}}), ARG_BUFFER(buffer),
           ARG_FIELD(&gauge->links), ARG_VALUE(gauge->domain->lattice.local), ARG_INT(only_traces));
    return buffer;
}

// The same on the host. The caller frees them.
static double complex *local_lines(const Gauge *gauge, bool only_traces) {
    const size_t bytes = line_bytes(gauge, only_traces);
    Buffer *buffer = lines_on_device(gauge, only_traces);
    double complex *lines = allocate(bytes, 1);
    buffer_read(buffer, 0, bytes, lines);
    buffer_release(buffer);
    return lines;
}

// Each round puts the rank's own piece before the line of the rank above. In the end every rank has
// the whole loop, begun at its own time.
static double complex *joined_lines(const Gauge *gauge) {
    const Domain *domain = gauge->domain;
    const Grid *grid = &domain->lattice.grid;
    const size_t bytes = slice_numbers(gauge) * sizeof(double complex);
    double complex *own = local_lines(gauge, false), *lines = allocate(bytes, 1),
                   *later = allocate(bytes, 1);
    memcpy(lines, own, bytes);
    const Shift down = {lines, later, bytes, grid_neighbour(grid, (int[]){0, 0, 0, -1}),
                        grid_neighbour(grid, (int[]){0, 0, 0, 1})};
    for (int round = 1; round < grid->shape[3]; round++) {
        comm_shift(domain->comm, down);
        memcpy(lines, own, bytes);
        extend(gauge, lines, later);
    }
    free(own);
    free(later);
    return lines;
}

double complex gauge_polyakov(const Gauge *gauge) {
    const Domain *domain = gauge->domain;
    const bool is_whole = domain->lattice.grid.shape[3] == 1;
    if (device_is_rehearsing(domain->device)) {
        buffer_release(lines_on_device(gauge, is_whole));
        return 0;
    }
    const int count = lattice_slice_sites(&domain->lattice), rows = is_whole ? 1 : gauge->colours;
    double complex *lines = is_whole ? local_lines(gauge, true) : joined_lines(gauge), sum = 0;
    for (size_t i = 0; i < (size_t)count; i++)
        sum += link_trace(rows, lines + i * rows * rows);
    comm_sum(domain->comm, (double *)&sum, 2);
    free(lines);
    return sum / ((double)count * comm_size(domain->comm) * gauge->colours);
}
