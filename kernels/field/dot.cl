#include "common/sum.cl"
#include "field/site.cl"

// x^+ y over `sites` sites from `first`. If y is null, x takes its place.
SUMMING_KERNEL void inner_product(global double *partials, Input x, Input y, int first, int sites) {
    local double scratch[2 * GROUP];
    double sums[2] = {0, 0};
    FOR_SITES_OF_ITEM (i, sites) {
        const Site left = load(x, first + i);
        if (y) {
            const Complex own = site_dot(left, load(y, first + i));
            sums[0] += own.re;
            sums[1] += own.im;
        } else {
            sums[0] += site_norm2(left);
        }
    }
    store_partials(ADD, sums, 2, scratch, partials);
}
