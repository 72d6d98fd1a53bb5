#include "common/sweep.cl"
#include "gauge/staples.cl"

kernel void gauge_force(Tiles tiles, Output force, Input owned, Input ghosts, Input stored_staples,
                        Input staple_ghosts, ACTION_PARAMETERS) {
    const int site = swept_site(tiles), mu = own_direction();
    if (site >= VOLUME)
        return;
    const Links links = {owned, ghosts, stored_staples, staple_ghosts};
    const Matrix sum = staples(links, point_of_any(site), mu, -c0, -c1, table, paths, edges, cg);
    store_algebra(force, site, mu, force_of(product(load_link(owned, site, mu), sum)));
}
