#include "dirac/hop_links.cl"
#include "gauge/paths.cl"

kernel void arrange_links(Output hop_links, Input owned, Input ghosts, int parity) {
    const int site = (int)get_global_id(0), direction = (int)get_global_id(1);
    if (site >= HALF_VOLUME)
        return;
    const Links links = {owned, ghosts};
    const Step step = step_of(direction / 2, direction % 2 ? -1 : 1);
    store_hop_link(STORED_BITS, hop_links, site, direction,
                   link_along(links, point_of(site, parity), step));
}
