// Wilson's hopping matrix, the dslash, with the site term and a solver's sums in the same pass.
#undef COMPONENTS
#define COMPONENTS (4 * FLAVOURS * COLOURS)

#include "common/sweep.cl"
#include "dslash/hop_links.cl"
#include "dslash/hop_scalars.h"
#include "dslash/neighbours.cl"
#include "dslash/site_matrix.cl"
#include "solver/fused.cl"

// With several columns, few work-items fit on a GPU's core, and they would wait for memory once in
// each direction. This asks at once for what no earlier site has brought into the cache.
INLINE void fetch_first_uses(global const void *in, global const void *links, int site) {
    fetch_tile_early(hop_link_layout(EXPANDED), links, site, 0, 8,
                     site % TILE + TILE * (int)get_local_id(1), TILE * (int)get_local_size(1));
    fetch_tile_early(SPINOR_LAYOUT, in, (site + LX * LY * LZ / 2) % HALF_VOLUME, own_column(), 1,
                     site % TILE, TILE);
}

//   H in(x) = sum_mu (1 - gamma_mu) U_mu(x) in(x + mu) + (1 + gamma_mu) U_mu(x - mu)^+ in(x - mu)
OUTLINE_IF_TINY Spinor hopping_sum(global const void *in, global const void *ghosts,
                                   global const void *links, Phases phases, int site, int column,
                                   int parity, int adjoint) {
    const Standpoint here = standpoint(site, parity, column);
    Spinor sum = {0};
    UNROLL_UNLESS_TINY
    for (int mu = 0; mu < 4; mu++) {
        UNROLL_ON_GPU
        for (int backward = 0; backward < 2; backward++) {
            const int step = 1 - 2 * backward;
            const HalfSpinor h = neighbour(in, ghosts, phases, here, mu, step, adjoint);
            const Matrix u = load_hop_link(links, site, 2 * mu + backward, EXPANDED,
                                           COLUMNS > 1 ? false : STREAMS);
            sum = add_expanded(sum, transported(u, h), mu, projector_sign(step, adjoint));
        }
    }
    return sum;
}

// out = factor H in + diagonal, on the sites of one parity, with a site matrix at SITE_PLACE.
// `diagonal` may be null. A solver's fused reduction takes it as the operator's input.
kernel void hop(Tiles tiles, Output out, Input in, Input ghosts, Input diagonal, Input links,
                Input blocks, HopScalars s, Phases phases, FUSED_PARAMETERS) {
    const int site = swept_site(tiles);
    if (site >= HALF_VOLUME || (states && !is_running(states)))
        return;
    if (NVIDIA && COLUMNS > 1 && BITS > 16)
        fetch_first_uses(in, links, site);
    const Spinor sum =
        hopping_sum(in, ghosts, links, phases, site, own_column(), s.parity, s.adjoint);
    const SiteMatrix m = site_matrix_of(blocks, s.site, s.adjoint);
    Spinor given = {0};
    if (SITE_PLACE == SITE_ON_DIAGONAL || diagonal)
        given = load_spinor(diagonal, site, own_column());
    Spinor result = given;
    if (SITE_PLACE == SITE_ON_DIAGONAL)
        result = site_matrix_times(m, site, given);
    UNROLL
    for (int k = 0; k < SPINOR_COMPONENTS; k++) {
        Complex *z = &result.s[k / COLOURS].c[k % COLOURS];
        *z = add_scaled(*z, (scalar)s.factor, sum.s[k / COLOURS].c[k % COLOURS]);
    }
    if (SITE_PLACE == SITE_ON_RESULT)
        result = site_matrix_times(m, site, result);
    const Site stored = with_reduction(site_of((Complex *)&result), site_of((Complex *)&given), out,
                                       site, own_column(), FUSED_ARGUMENTS);
    store_site(stored.z, streamed_if(STREAMS, SPINOR_LAYOUT), out, site, own_column());
}
