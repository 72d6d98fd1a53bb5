// The links are compressed ones if SPANS is 0. Else there are whole matrices for SPANS distances:
// the fat links V over one step, and perhaps the long links L over three.
#include "dirac/staggered.cl"

#include "common/sweep.cl"
#include "dirac/hop_links.cl"
#include "solver/finish.cl"

INLINE Matrix load_staggered_link(global const void *links, int site, int way) {
    if (SPANS == 0)
        return load_hop_link(links, site, way, false, STREAMS);
    Matrix u;
    load_site(u.e, streamed_if(STREAMS, LAYOUT(BITS, 8, COLOURS * COLOURS)), links, site, way);
    return u;
}

// sum + sum_mu eta_mu(x) [V_mu(x) in(x + steps mu) - V_mu(x - steps mu)^+ in(x - steps mu)]
OUTLINE_IF_TINY Site add_hops(Site sum, global const void *in, global const void *ghosts,
                              global const void *links, Phases phases, Standpoint here, int steps) {
    UNROLL_UNLESS_TINY
    for (int way = 0; way < 8; way++) {
        const int mu = way / 2, sign = way % 2 ? -1 : 1;
        const Matrix u = load_staggered_link(links, here.index, way);
        const Vector v =
            matrix_times_vector(u, neighbour(in, ghosts, phases, here, mu, sign * steps));
        sum = site_add_scaled(sum, sign * eta(here, mu), site_of(v.c));
    }
    return sum;
}

// out = factor H in + multiple diagonal, on the sites of `parity`. `diagonal` may be null. A
// solver's finish takes it as the operator's input.
kernel void staggered_hop(Tiles tiles, Output out, Input in, Input ghosts, Input links,
                          Input long_links, Input diagonal, double factor, double multiple,
                          int parity, Phases phases, FINISH_PARAMETERS) {
    const int site = swept_site(tiles);
    if (site >= HALF_VOLUME || (states && !is_running(states)))
        return;
    const Standpoint here = standpoint(site, parity, own_column());
    Site sum = {0}, given = {0};
    sum = add_hops(sum, in, ghosts, links, phases, here, 1);
    if (SPANS > 1)
        sum = add_hops(sum, in, ghosts, long_links, phases, here, 3);
    if (diagonal)
        given = load(diagonal, site);
    const Site result = site_add_scaled(site_scale((real)multiple, given), (real)factor, sum);
    store(out, site, finished(result, given, out, site, own_column(), FINISH_ARGUMENTS));
}
