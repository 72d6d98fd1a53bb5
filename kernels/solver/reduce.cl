#include "solver/fused.cl"

// The reduction of an operator that does not fuse it, given image = M in.
kernel void reduce_image(Output out, Input image, Input in, int sites, FUSED_PARAMETERS) {
    const int site = own_site();
    if (site < sites && (!states || is_running(states)))
        store(out, site,
              with_reduction(load(image, site), load(in, site), out, site, own_column(),
                             FUSED_ARGUMENTS));
}
