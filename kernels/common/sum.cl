// Sums over sites, in an order that depends only on the number of sites. The host side is
// src/field/sums.h. Work-groups are GROUP by 1, and the second dimension is the column.
#pragma once

#include "common/lanes.cl"
#include "common/storage.h"

#define SUMMING_KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))

#define FOR_SITES_OF_ITEM(site, count) \
    for (int site = (int)get_global_id(0); site < (count); site += (int)get_global_size(0))

// Where each work-group takes one time slice of a parity.
#define FOR_SITES_OF_SLICE(site, count)                                    \
    for (int site = (int)get_group_id(0) * (count) + (int)get_local_id(0); \
         site < ((int)get_group_id(0) + 1) * (count); site += GROUP)

typedef enum { ADD, MAXIMISE } Reduction;

// Combines `count` values over the work-group into scratch[k * GROUP]. All items must call it.
INLINE void reduce_in_group(Reduction how, const double *values, int count, local double *scratch) {
    const int item = (int)get_local_id(0);
    UNROLL
    for (int k = 0; k < count; k++)
        scratch[k * GROUP + item] = values[k];
    barrier(CLK_LOCAL_MEM_FENCE);
    // Two stages of serial sums need fewer barriers than a tree.
    const int lanes = 16;
    if (item < count * lanes) {
        local double *own = scratch + item / lanes * GROUP + item % lanes;
        for (int i = lanes; i < GROUP; i += lanes)
            own[0] = how == ADD ? own[0] + own[i] : fmax(own[0], own[i]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < count) {
        local double *own = scratch + item * GROUP;
        for (int i = 1; i < lanes; i++)
            own[0] = how == ADD ? own[0] + own[i] : fmax(own[0], own[i]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

INLINE size_t partial_index(size_t group, int count) {
    return (group * get_num_groups(1) + get_group_id(1)) * count;
}

// Leaves the work-group's part of up to 8 results in partials[group][column][k].
INLINE void store_partials(Reduction how, const double *values, int count, local double *scratch,
                           global double *partials) {
    reduce_in_group(how, values, count, scratch);
    const int item = (int)get_local_id(0);
    if (item < count)
        partials[partial_index(get_group_id(0), count) + item] = scratch[item * GROUP];
}

// In a later kernel: the share of its column's partials that an item has, as one of several.
INLINE void add_partials(double *totals, int count, global const double *partials, int groups,
                         int item, int items) {
    UNROLL
    for (int k = 0; k < count; k++)
        totals[k] = 0;
#pragma unroll 4
    for (int group = item; group < groups; group += items) {
        UNROLL
        for (int k = 0; k < count; k++)
            totals[k] += partials[partial_index(group, count) + k];
    }
}

// Gives every item of a work-group its column's totals.
INLINE void load_totals(double *totals, int count, local double *scratch,
                        global const double *partials, int groups) {
    add_partials(totals, count, partials, groups, (int)get_local_id(0), GROUP);
    reduce_in_group(ADD, totals, count, scratch);
    UNROLL
    for (int k = 0; k < count; k++)
        totals[k] = scratch[k * GROUP];
}
