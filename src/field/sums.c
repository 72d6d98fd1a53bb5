#include "field/sums.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

enum { MAX_GROUPS = 2048, MAX_FOLDED = 128, MAX_QUANTITIES = 8 };

static int group_count(int sites) {
    const int passes = (sites + MAX_GROUPS * GROUP - 1) / (MAX_GROUPS * GROUP);
    return (sites + passes * GROUP - 1) / (passes * GROUP);
}

static Buffer *room_for(Domain *domain, int groups, int columns) {
    return buffer_acquire(domain->device,
                          sizeof(double) * MAX_QUANTITIES * (size_t)groups * (size_t)columns);
}

Sums sums_create(Domain *domain, int sites, int columns) {
    const int groups = group_count(sites);
    return (Sums){domain, room_for(domain, groups, columns), groups, columns};
}

// In four dimensions the sites of a parity are a multiple of 8. Several columns may share a warp.
int sites_per_partial(const Field *field) {
    if (device_info(field->domain->device)->vendor != VENDOR_NVIDIA || field->sites % 8)
        return 1;
    return field->layout.columns == 1 && field->sites % TILE == 0 ? TILE : 8;
}

static int folded_groups(int groups) {
    return MIN(MAX_FOLDED, (groups + MAX_GROUPS / 4 - 1) / (MAX_GROUPS / 4));
}

Sums sums_by_tiles(const Field *field) {
    Domain *domain = field->domain;
    const int groups = field->sites / sites_per_partial(field), columns = field->layout.columns;
    return (Sums){domain, room_for(domain, groups, columns), groups, columns,
                  groups > MAX_GROUPS ? room_for(domain, folded_groups(groups), columns) : NULL};
}

Sums sums_by_slices(Domain *domain, int columns) {
    const int groups = domain->lattice.local[3];
    return (Sums){domain, room_for(domain, groups, columns), groups, columns};
}

Range slices_range(const Sums *sums) {
    return (Range){{sums->groups * GROUP, sums->columns}, {GROUP, 1}};
}

void sums_destroy(Sums *sums) {
    buffer_release(sums->partials);
    buffer_release(sums->folded);
    sums->partials = sums->folded = NULL;
}

Range summing_range(int sites, int columns) {
    return (Range){{group_count(sites) * GROUP, columns}, {GROUP, 1}};
}

static const double *read_partials(const Sums *sums, int count) {
    const size_t bytes = sizeof(double) * (size_t)(sums->groups * sums->columns * count);
    double *partials = device_staging(sums->domain->device, bytes);
    buffer_read(sums->partials, 0, bytes, partials);
    return partials;
}

void sums_local(const Sums *sums, int count, double *totals) {
    const double *partials = read_partials(sums, count);
    const int values = sums->columns * count;
    memset(totals, 0, sizeof *totals * values);
    for (int group = 0; group < sums->groups; group++)
        for (int i = 0; i < values; i++)
            totals[i] += partials[group * values + i];
}

void sums_global(const Sums *sums, int count, double *totals) {
    sums_local(sums, count, totals);
    comm_sum(sums->domain->comm, totals, sums->columns * count);
}

void sums_of_slices(const Sums *sums, int count, double *totals) {
    const Lattice *lattice = &sums->domain->lattice;
    const int values = sums->columns * count;
    memset(totals, 0, sizeof *totals * values * lattice->size[3]);
    memcpy(totals + (size_t)values * lattice->origin[3], read_partials(sums, count),
           sizeof *totals * values * sums->groups);
    comm_sum(sums->domain->comm, totals, values * lattice->size[3]);
}

double sums_maximum(const Sums *sums) {
    const double *partials = read_partials(sums, 1);
    double largest = -INFINITY;
    for (int i = 0; i < sums->groups * sums->columns; i++)
        largest = MAX(largest, partials[i]);
    comm_maximum(sums->domain->comm, &largest, 1);
    return largest;
}

static Sums fold(const Sums *sums, int count) {
    const Sums few = {sums->domain, sums->folded, folded_groups(sums->groups), sums->columns};
    const Kernel kernel = {"field/fold.cl", "fold", .defines = {{"COUNT", count}}};
    const Range range = {
        {few.groups * GROUP, few.columns}, {GROUP, 1}, 1 - (double)count / MAX_QUANTITIES};
    LAUNCH(few.domain->device, kernel, range, ARG_BUFFER(few.partials), ARG_BUFFER(sums->partials),
           ARG_VALUE(sums->groups));
    return few;
}

Partials sums_share(const Sums *sums, int count) {
    const Sums few = sums->folded ? fold(sums, count) : *sums;
    if (comm_is_alone(few.domain->comm))
        return (Partials){few.partials, few.groups};
    double totals[MAX_COLUMNS * MAX_QUANTITIES];
    sums_global(&few, count, totals);
    buffer_write(few.partials, 0, sizeof(double) * (size_t)(few.columns * count), totals);
    return (Partials){few.partials, 1};
}
