// The host's side of sums over sites; kernels/common/sum.cl is the kernels' side.
// A kernel leaves a partial result for each work-group, column and quantity.
#pragma once

#include "field/field.h"

typedef struct {
    Domain *domain;
    Buffer *partials;
    int groups, columns;
} Sums;

// Room for up to 8 quantities, over `sites` sites in each of `columns` columns.
Sums sums_create(Domain *domain, int sites, int columns);
void sums_destroy(Sums *sums);

// The range for a SUMMING_KERNEL over that many sites and columns.
Range summing_range(int sites, int columns);

// Fills totals[column * count + k] with this rank's sums of the kernel's `count` quantities.
void sums_local(const Sums *sums, int count, double *totals);

// Collective. The same over all ranks.
void sums_global(const Sums *sums, int count, double *totals);

// Collective. The largest of a kernel's single quantity, over columns and ranks.
double sums_maximum(const Sums *sums);

// Collective. Makes the partials on the device add up to the sums over all ranks, for a kernel that
// calls load_totals, and returns its `groups`. With one rank, nothing is waited for.
int sums_share(Sums *sums, int count);
