#include "common/edges.h"
#include "common/sum.cl"
#include "common/sweep.cl"
#include "gauge/path_sum.cl"

kernel void sum_paths(Tiles tiles, Output out, Input owned, Input ghosts, Table table, int count) {
    const int site = swept_site(tiles), mu = own_direction();
    const Links links = {owned, ghosts};
    if (site < VOLUME)
        store_link(out, site, mu, path_sum(links, point_of_any(site), mu, table, count));
}

// Sums weight (1 - Re tr / N) and the weight alone, over closed paths. One that passes a missing
// link is zero, and does not count. The second dimension shares them out.
SUMMING_KERNEL void loop_action(global double *partials, Input owned, Input ghosts, Table table,
                                int count, Edges edges, double cg) {
    local double scratch[2 * GROUP];
    const Links links = {owned, ghosts};
    double sums[2] = {0, 0};
    FOR_SITES_OF_ITEM (site, VOLUME) {
        const int4 x = point_of_any(site);
        for (int i = (int)get_global_id(1); i < count; i += (int)get_global_size(1)) {
            const Matrix loop = path_product(links, x, table[i].path);
            double weight = matrix_norm2(loop) == 0 ? 0 : table[i].weight;
            weight *= path_is_spatial(table[i].path) ? spatial_loop_weight(edges, x.w, cg) : 1;
            sums[0] += weight * (1 - trace(loop).re / COLOURS);
            sums[1] += weight;
        }
    }
    store_partials(ADD, sums, 2, scratch, partials);
}

// Each link becomes the one a site further along x.
kernel void translate(Tiles tiles, Output out, Input owned, Input ghosts) {
    const int site = swept_site(tiles), mu = own_direction();
    const Links links = {owned, ghosts};
    if (site < VOLUME)
        store_link(out, site, mu, link_along(links, point_of_any(site) + unit(0), step_of(mu, 1)));
}
