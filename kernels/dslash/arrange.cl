#include "common/edges.h"
#include "common/sweep.cl"
#include "dslash/hop_links.cl"
#include "gauge/paths.cl"

// Each link spans so many steps. They are stored whole, in 64 bit, if STORED_BITS is 0. Those
// that touch an open boundary become zero, so the hop need not know of it.
kernel void arrange_links(Tiles tiles, Output hop_links, Input owned, Input ghosts, int parity,
                          int steps, Edges edges) {
    const int site = swept_site(tiles), direction = (int)get_global_id(1);
    if (site >= HALF_VOLUME)
        return;
    const Links links = {owned, ghosts};
    const int mu = direction / 2, backward = direction % 2;
    const int4 x = point_of(site, parity) - backward * (steps - 1) * unit(mu);
    Matrix u = matrix_zero();
    if (quarks_use_link(edges, x.w - (backward && mu == 3), mu))
        u = link_along(links, x, step_of(mu, backward ? -1 : 1));
    if (STORED_BITS)
        store_site(u.e, COMPRESSED_LAYOUT(STORED_BITS), hop_links, site, direction);
    else
        store_site(u.e, EXPANDED_LAYOUT, hop_links, site, direction);
}
