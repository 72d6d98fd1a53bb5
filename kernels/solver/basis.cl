// A vector against up to four vectors of a basis, which have X_BITS. Those not there are null.
#include "common/sum.cl"
#include "field/site.cl"

// v^+ w for each v.
SUMMING_KERNEL void overlaps(global double *partials, Input w, Input v0, Input v1, Input v2,
                             Input v3, int sites) {
    local double scratch[8 * GROUP];
    global const void *basis[4] = {v0, v1, v2, v3};
    double sums[8] = {0};
    FOR_SITES_OF_ITEM (site, sites) {
        const Site own = load(w, site);
        UNROLL_ON_GPU
        for (int j = 0; j < 4; j++) {
            if (!basis[j])
                continue;
            const Complex overlap = site_dot(load_as(X_BITS, basis[j], site), own);
            sums[2 * j] += overlap.re;
            sums[2 * j + 1] += overlap.im;
        }
    }
    store_partials(ADD, sums, 8, scratch, partials);
}

// y = c[0] y + sum_j c[1 + j] v_j, with the five c of a column from `first` on. Where c[0] is 0, y
// is not read. Sums |y|^2.
SUMMING_KERNEL void add_combination(global double *partials, Output y, Input v0, Input v1, Input v2,
                                    Input v3, global const float2 *coefficients, int first,
                                    int sites) {
    local double scratch[GROUP];
    global const void *basis[4] = {v0, v1, v2, v3};
    global const float2 *c = coefficients + first + 5 * own_column();
    double sum = 0;
    FOR_SITES_OF_ITEM (site, sites) {
        Site own = {0};
        if (c[0].x != 0)
            own = site_scale(c[0].x, load(y, site));
        UNROLL_ON_GPU
        for (int j = 0; j < 4; j++)
            if (basis[j])
                own =
                    site_add_product(own, complex_from(c[1 + j]), load_as(X_BITS, basis[j], site));
        store(y, site, own);
        sum += site_norm2(own);
    }
    store_partials(ADD, &sum, 1, scratch, partials);
}
