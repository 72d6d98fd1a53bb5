// One step of smearing the spatial links within their time slice, of the type SMEARING.
#include "common/sweep.cl"
#include "gauge/path_sum.cl"
#include "gauge/unitarise.cl"
#include "links/smearing_type.h"

INLINE Matrix spatial_staples(Links links, int4 x, int mu) {
    Matrix sum = matrix_zero();
#pragma unroll 1
    for (int side = 0; side < 4; side++) {
        const Step via = step_of((mu + 1 + side / 2) % 3, side % 2 ? -1 : 1);
        sum = matrix_add_scaled(sum, 1, staple(links, x, step_of(mu, 1), via));
    }
    return sum;
}

INLINE Matrix smeared(Matrix u, Matrix staples, real weight) {
    if (SMEARING == SMEARING_APE)
        return unitarised_to_group(matrix_add_scaled(matrix_scale(1 - weight, u),
                                                     weight / (2 * (DIMENSIONS - 2)), staples));
    // matrix_of(force_of(w)) is half the traceless anti-Hermitian part of w.
    return product(
        exponential(matrix_scale(2 * weight, matrix_of(force_of(product(staples, dagger(u)))))), u);
}

kernel void smear_links(Tiles tiles, Output out, Input owned, Input ghosts, double weight,
                        Table table, int count) {
    const int site = swept_site(tiles), mu = own_direction();
    if (site >= VOLUME)
        return;
    const Links links = {owned, ghosts};
    const int4 x = point_of_any(site);
    Matrix u = load_link(owned, site, mu);
    if (mu < 3 && SMEARING == SMEARING_PATHS)
        u = unitarised_to_group(path_sum(links, x, mu, table, count));
    else if (mu < DIMENSIONS - 1)
        u = smeared(u, spatial_staples(links, x, mu), weight);
    store_link(out, site, mu, u);
}
