#include "common/sweep.cl"
#include "gauge/paths.cl"

kernel void store_staples(Tiles tiles, Output staples, Input owned, Input ghosts) {
    const int site = swept_site(tiles), mu = own_direction();
    if (site >= VOLUME)
        return;
    const Links links = {owned, ghosts};
    const int4 x = point_of_any(site);
#pragma unroll 1
    for (int side = 0; side < 6; side++) {
        const Matrix u = staple(links, x, step_of(mu, 1), side_step(mu, side));
        store_site(u.e, STAPLE_LAYOUT, staples, site, 6 * mu + side);
    }
}
