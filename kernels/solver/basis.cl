// A vector against some vectors of a basis, which have X_BITS. Those not there are null.
#include "common/sum.cl"
#include "field/site.cl"
#include "solver/weights.h"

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

// out = c_0 y + sum_j c_(1 + j) v_j, in Y_BITS. y may be null. Sums |out|^2.
SUMMING_KERNEL void combine(global double *partials, Output out, Input y, Input v0, Input v1,
                            Input v2, Input v3, Input v4, Input v5, Input v6, Input v7,
                            Weights weights, int sites) {
    local double scratch[GROUP];
    global const void *basis[COMBINED_AT_ONCE] = {v0, v1, v2, v3, v4, v5, v6, v7};
    Complex c[1 + COMBINED_AT_ONCE] = {0};
    UNROLL // indexing an argument by a variable would copy it to slow memory
    for (int column = 0; column < COLUMNS; column++) {
        UNROLL
        for (int j = 0; j <= COMBINED_AT_ONCE; j++)
            if (column == own_column())
                c[j] = complex_of(weights.of[column][j][0], weights.of[column][j][1]);
    }
    double sum = 0;
    FOR_SITES_OF_ITEM (site, sites) {
        Site own = {0};
        if (y && c[0].re != 0)
            own = site_scale(c[0].re, load(y, site));
        UNROLL_ON_GPU
        for (int j = 0; j < COMBINED_AT_ONCE; j++)
            if (basis[j])
                own = site_add_product(own, c[1 + j], load_as(X_BITS, basis[j], site));
        store_as(Y_BITS, out, site, own);
        sum += site_norm2(own);
    }
    store_partials(ADD, &sum, 1, scratch, partials);
}
