#include "common/sum.cl"
#include "common/sweep.cl"
#include "gauge/path_sum.cl"
#include "gauge/unitarise.cl"

// New links, in U(N) if `is_unitarised`.
kernel void sum_paths(Tiles tiles, Output out, Input owned, Input ghosts, Table table, int count,
                      int is_unitarised) {
    const int site = swept_site(tiles), mu = own_direction();
    if (site >= VOLUME)
        return;
    const Links links = {owned, ghosts};
    Matrix sum = path_sum(links, point_of_any(site), mu, table, count);
    if (is_unitarised)
        sum = unitarised(sum);
    store_link(out, site, mu, sum);
}

// Sums weight (1 - Re tr / N) of closed paths. The second dimension shares them out.
SUMMING_KERNEL void loop_action(global double *partials, Input owned, Input ghosts, Table table,
                                int count) {
    local double scratch[GROUP];
    const Links links = {owned, ghosts};
    double sum = 0;
    FOR_SITES_OF_ITEM (site, VOLUME) {
        for (int i = (int)get_global_id(1); i < count; i += (int)get_global_size(1)) {
            const Matrix loop = path_product(links, point_of_any(site), table[i].path);
            sum += table[i].weight * (1 - trace(loop).re / COLOURS);
        }
    }
    store_partials(ADD, &sum, 1, scratch, partials);
}
