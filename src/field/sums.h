// The host's side of sums over sites; kernels/common/sum.cl is the kernels' side.
// A kernel leaves a partial result for each work-group, column and quantity.
#pragma once

#include "field/field.h"

typedef struct {
    Domain *domain;
    Buffer *partials;
    int groups, columns;
    Buffer *folded; // room for fewer partials, if there are many
} Sums;

// Room for up to 8 quantities, over `sites` sites in each of `columns` columns.
Sums sums_create(Domain *domain, int sites, int columns);
// The same for kernels/common/tile_sums.cl over the sites of a field, and its
// compile definition SITES_PER_PARTIAL.
Sums sums_by_tiles(const Field *field);
int sites_per_partial(const Field *field);

// The same with a work-group for each local time slice, and the range of such a kernel.
Sums sums_by_slices(Domain *domain, int columns);
Range slices_range(const Sums *sums);

void sums_destroy(Sums *sums);

// The range for a SUMMING_KERNEL over that many sites and columns.
Range summing_range(int sites, int columns);

// Fills totals[column * count + k] with this rank's sums of the kernel's `count` quantities.
void sums_local(const Sums *sums, int count, double *totals);

// Collective. The same over all ranks.
void sums_global(const Sums *sums, int count, double *totals);

// Collective. For sums by slices: totals[(t * columns + column) * count + k] at all global times.
void sums_of_slices(const Sums *sums, int count, double *totals);

// Collective. The largest of a kernel's single quantity, over columns and ranks.
double sums_maximum(const Sums *sums);

typedef struct {
    Buffer *buffer;
    int groups;
} Partials;

// Collective. A few partials on the device that add up to the sums over all ranks, for a kernel
// that calls load_totals. With one rank, nothing is waited for.
Partials sums_share(const Sums *sums, int count);
