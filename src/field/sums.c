#include "field/sums.h"

#include <math.h>
#include <sys/param.h>

enum { MAX_GROUPS = 2048, MAX_QUANTITIES = 8 };

static int group_count(int sites) {
    const int passes = (sites + MAX_GROUPS * GROUP - 1) / (MAX_GROUPS * GROUP);
    return (sites + passes * GROUP - 1) / (passes * GROUP);
}

Sums sums_create(Domain *domain, int sites, int columns) {
    const int groups = group_count(sites);
    const size_t bytes = sizeof(double) * MAX_QUANTITIES * (size_t)groups * (size_t)columns;
    return (Sums){domain, buffer_acquire(domain->device, bytes), groups, columns};
}

void sums_destroy(Sums *sums) {
    buffer_release(sums->partials);
    sums->partials = NULL;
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
    for (int i = 0; i < values; i++) {
        long double total = 0;
        for (int group = 0; group < sums->groups; group++)
            total += partials[group * values + i];
        totals[i] = (double)total;
    }
}

void sums_global(const Sums *sums, int count, double *totals) {
    sums_local(sums, count, totals);
    comm_sum(sums->domain->comm, totals, sums->columns * count);
}

double sums_maximum(const Sums *sums) {
    const double *partials = read_partials(sums, 1);
    double largest = -INFINITY;
    for (int i = 0; i < sums->groups * sums->columns; i++)
        largest = MAX(largest, partials[i]);
    comm_maximum(sums->domain->comm, &largest, 1);
    return largest;
}

int sums_share(Sums *sums, int count) {
    if (comm_size(sums->domain->comm) == 1)
        return sums->groups;
    double totals[MAX_COLUMNS * MAX_QUANTITIES];
    sums_global(sums, count, totals);
    buffer_write(sums->partials, 0, sizeof(double) * (size_t)(sums->columns * count), totals);
    return 1;
}
