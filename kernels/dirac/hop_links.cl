// The links as the hopping kernel reads them: for each site of one parity, the eight that leave it,
// compressed, in the order +x, -x, +y, and so on.
#pragma once

#include "common/access.cl"
#include "common/group.cl"

INLINE Matrix load_hop_link(global const void *links, int site, int direction, bool read_once) {
    const Layout layout = LAYOUT(BITS, 8, COMPRESSED_COMPONENTS);
    Matrix u;
    load_site(u.e, streamed_if(read_once, layout), links, site, direction);
    return decompressed(u);
}

INLINE void store_hop_link(int bits, global void *links, int site, int direction, Matrix u) {
    store_site(u.e, LAYOUT(bits, 8, COMPRESSED_COMPONENTS), links, site, direction);
}
