#include "common/edges.h"
#include "common/sum.cl"
#include "gauge/paths.cl"

// Sums Re tr of the plaquettes, and of the rectangles that are long in the item's direction.
// Each plaquette is met twice, once for each of its directions.
SUMMING_KERNEL void loop_traces(global double *partials, Input owned, Input ghosts, Edges edges,
                                double cg) {
    local double scratch[2 * GROUP];
    const Links links = {owned, ghosts};
    const Step a = step_of(own_direction(), 1);
    double sums[2] = {0, 0};
    FOR_SITES_OF_ITEM (site, VOLUME) {
        const int4 x = point_of_any(site);
        for (int turn = 1; turn < 4; turn++) {
            const Step b = step_of((a.mu + turn) % 4, 1);
            if (LACKS(a.mu) || LACKS(b.mu))
                continue;
            const Matrix behind = staple(links, after(after(x, a), b), reversed(b), reversed(a));
            const double weight = a.mu < 3 && b.mu < 3 ? spatial_loop_weight(edges, x.w, cg) : 1;
            sums[0] += weight * real_trace(link_along(links, after(x, a), b), behind);
            sums[1] += weight * real_trace(staple(links, after(x, a), b, a), behind);
        }
    }
    store_partials(ADD, sums, 2, scratch, partials);
}
