#include "common/sum.cl"

// Adds many partial sums up to one for each work-group.
SUMMING_KERNEL void fold(global double *restrict few, global const double *restrict many,
                         int groups) {
    local double scratch[COUNT * GROUP];
    double totals[COUNT];
    add_partials(totals, COUNT, many, groups, (int)get_global_id(0), (int)get_global_size(0));
    store_partials(ADD, totals, COUNT, scratch, few);
}
