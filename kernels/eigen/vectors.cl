// One vector against several others, of which the last may be null. They are stored with X_BITS,
// and all arithmetic is in 64 bit.
#include "common/sum.cl"
#include "field/site.cl"

INLINE void add_overlap(double *sums, global const void *v, Site w, int site) {
    if (!v)
        return;
    const Complex own = site_dot(load_as(X_BITS, v, site), w);
    sums[0] += own.re;
    sums[1] += own.im;
}

// v^+ w of each v
SUMMING_KERNEL void overlaps(global double *partials, Input w, Input v0, Input v1, Input v2,
                             Input v3, int sites) {
    local double scratch[8 * GROUP];
    double sums[8] = {0};
    FOR_SITES_OF_ITEM (site, sites) {
        const Site own = load_as(X_BITS, w, site);
        add_overlap(sums, v0, own, site);
        add_overlap(sums + 2, v1, own, site);
        add_overlap(sums + 4, v2, own, site);
        add_overlap(sums + 6, v3, own, site);
    }
    store_partials(ADD, sums, 8, scratch, partials);
}

INLINE Site add_multiple(Site sum, double2 weight, global const void *v, int site) {
    if (v)
        sum = site_add_product(sum, complex_of(weight.x, weight.y), load_as(X_BITS, v, site));
    return sum;
}

// y = keep y + sum_k weights[k] v[k]. If `keep` is 0, y is not read.
kernel void combine(Output y, double keep, double16 weights, Input v0, Input v1, Input v2, Input v3,
                    Input v4, Input v5, Input v6, Input v7, int sites) {
    const int site = (int)get_global_id(0);
    if (site >= sites)
        return;
    Site sum = {0};
    if (keep != 0)
        sum = site_scale(keep, load_as(X_BITS, y, site));
    sum = add_multiple(sum, weights.s01, v0, site);
    sum = add_multiple(sum, weights.s23, v1, site);
    sum = add_multiple(sum, weights.s45, v2, site);
    sum = add_multiple(sum, weights.s67, v3, site);
    sum = add_multiple(sum, weights.s89, v4, site);
    sum = add_multiple(sum, weights.sab, v5, site);
    sum = add_multiple(sum, weights.scd, v6, site);
    sum = add_multiple(sum, weights.sef, v7, site);
    store_as(X_BITS, y, site, sum);
}
