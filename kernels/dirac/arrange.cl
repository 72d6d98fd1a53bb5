#include "common/sweep.cl"
#include "dirac/hop_links.cl"
#include "gauge/paths.cl"

kernel void arrange_links(Tiles tiles, Output hop_links, Input owned, Input ghosts, int parity) {
    const int site = swept_site(tiles), direction = (int)get_global_id(1);
    if (site >= HALF_VOLUME)
        return;
    const Links links = {owned, ghosts};
    const Step step = step_of(direction / 2, direction % 2 ? -1 : 1);
    const Matrix u = link_along(links, point_of(site, parity), step);
    store_site(u.e, COMPRESSED_LAYOUT(STORED_BITS), hop_links, site, direction);
}
