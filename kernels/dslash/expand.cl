#include "dslash/hop_links.cl"

kernel void expand_links(Output expanded, Input compressed, int sites) {
    const int site = (int)get_global_id(0), direction = (int)get_global_id(1);
    if (site >= sites)
        return;
    const Matrix u = load_hop_link(compressed, site, direction, false, true);
    store_site(u.e, EXPANDED_LAYOUT, expanded, site, direction);
}
