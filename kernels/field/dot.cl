#include "common/sum.cl"
#include "field/site.cl"

// x^+ y. If y is null, x takes its place.
SUMMING_KERNEL void inner_product(global double *partials, Input x, Input y, int sites) {
    local double scratch[2 * GROUP];
    double sums[2] = {0, 0};
    FOR_SITES_OF_ITEM (i, sites) {
        const Site left = load(x, i);
        if (y) {
            const Complex own = site_dot(left, load(y, i));
            sums[0] += own.re;
            sums[1] += own.im;
        } else {
            sums[0] += site_norm2(left);
        }
    }
    store_partials(ADD, sums, 2, scratch, partials);
}

// |x|^2 of each time slice, for a field of one parity.
SUMMING_KERNEL void slice_norms(global double *partials, Input x, int slice_sites) {
    local double scratch[GROUP];
    double sum = 0;
    FOR_SITES_OF_SLICE (site, slice_sites) {
        sum += site_norm2(load(x, site));
    }
    store_partials(ADD, &sum, 1, scratch, partials);
}
