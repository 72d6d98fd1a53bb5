#include "gauge/staples.cl"

kernel void gauge_force(Output force, Input owned, Input ghosts, double c0, double c1) {
    const int site = (int)get_global_id(0), mu = own_direction();
    if (site >= VOLUME)
        return;
    const Links links = {owned, ghosts};
    const Matrix sum = staples(links, point_of_any(site), mu, -c0, -c1);
    store_algebra(force, site, mu, force_of(product(load_link(owned, site, mu), sum)));
}
