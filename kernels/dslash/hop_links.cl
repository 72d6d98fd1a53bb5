// The links as the hopping kernel reads them: for each site of one parity, the eight that leave it,
// in the order +x, -x, +y, and so on. They are compressed, or else expanded to exactly the numbers
// that the compressed ones give, in the working precision.
#pragma once

#include "common/access.cl"
#include "common/compress.cl"

#define COMPRESSED_LAYOUT(bits) ((Layout){bits, 8, COMPRESSED_COMPONENTS, true, false})
#define EXPANDED_LAYOUT LAYOUT(BITS == 64 ? 64 : 32, 8, COLOURS * COLOURS)

INLINE Layout hop_link_layout(bool is_expanded) {
    if (is_expanded)
        return EXPANDED_LAYOUT;
    return COMPRESSED_LAYOUT(BITS);
}

INLINE Matrix load_hop_link(global const void *links, int site, int direction, bool is_expanded,
                            bool read_once) {
    Matrix u;
    load_site(u.e, streamed_if(read_once, hop_link_layout(is_expanded)), links, site, direction);
    if (!is_expanded)
        u = decompressed(u);
    return u;
}
