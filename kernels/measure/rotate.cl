// One 4-spin propagator out of a propagator with SPINS / 4 flavours.
#include "common/access.cl"
#include "measure/terms.h"

INLINE Complex factor_of(const double factors[2][2][2], int flavour, int spin) {
    return complex_of(factors[flavour][spin / 2][0], factors[flavour][spin / 2][1]);
}

kernel void rotate_flavours(Output out, Input in, FlavourFactors factors, int sites) {
    const int site = (int)get_global_id(0), column = (int)get_global_id(1);
    if (site >= sites)
        return;
    Complex sum[4 * COLOURS] = {0};
    for (int g = 0; g < SPINS / 4; g++) {
        Complex z[SPINS * COLOURS];
        load_site(z, LAYOUT(64, SPINS * COLOURS, SPINS * COLOURS), in, site,
                  4 * COLOURS * g + column);
        const Complex right = factor_of(factors.source, g, column / COLOURS);
        UNROLL
        for (int k = 0; k < SPINS * COLOURS; k++) {
            const Complex left = factor_of(factors.sink, k / COLOURS / 4, k / COLOURS % 4);
            sum[k % (4 * COLOURS)] = add_product(sum[k % (4 * COLOURS)], times(left, right), z[k]);
        }
    }
    store_site(sum, LAYOUT(64, 4 * COLOURS, 4 * COLOURS), out, site, column);
}
