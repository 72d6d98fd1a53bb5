// The links are compressed ones if SPANS is 0. Else there are whole matrices for SPANS distances:
// the fat links V over one step, and perhaps the long links L over three.
// A work-item takes OWN_COLUMNS columns: one, or all, for which it then rebuilds each link only
// once.
#include "dslash/staggered.cl"

#include "common/sweep.cl"
#include "dslash/hop_links.cl"
#include "dslash/hop_scalars.h"
#include "solver/fused.cl"

INLINE Matrix load_staggered_link(global const void *links, int site, int dir) {
    if (SPANS == 0)
        return load_hop_link(links, site, dir, false, STREAMS);
    Matrix u;
    load_site(u.e, streamed_if(STREAMS, LAYOUT(BITS, 8, COLOURS * COLOURS)), links, site, dir);
    return u;
}

#if STAGED
#include "dslash/staged_staggered.cl"
#else
#define SUM_OF_COLUMN(sums, i) site_of(sums[i].c)

// Adds V_mu(x) in(x + steps mu) - V_mu(x - steps mu)^+ in(x - steps mu).
OUTLINE_IF_TINY void add_hops(Vector *sums, global const void *in, global const void *ghosts,
                              global const void *links, Phases phases, Standpoint first, int mu,
                              int steps) {
    UNROLL_UNLESS_TINY
    for (int backward = 0; backward < 2; backward++) {
        const int sign = 1 - 2 * backward;
        const Matrix u = with_phase(load_staggered_link(links, first.index, 2 * mu + backward),
                                    phases, first, mu, sign * steps);
        Standpoint here = first;
        UNROLL_UNLESS_TINY
        for (int i = 0; i < OWN_COLUMNS; i++, here.column++)
            sums[i] = add_matrix_times_vector(sums[i], sign, u,
                                              neighbour(in, ghosts, here, mu, sign * steps));
    }
}

// As eta_(mu+1) = eta_mu (-1)^x_mu, the directions are nested like the terms of Horner's rule.
INLINE void hopping_sums(Vector *sums, global const void *in, global const void *ghosts,
                         global const void *links, global const void *long_links, Phases phases,
                         Standpoint here) {
    UNROLL_UNLESS_TINY
    for (int mu = 3; mu >= 0; mu--) {
        if (LACKS(mu))
            continue;
        UNROLL
        for (int k = 0; mu < 3 && k < OWN_COLUMNS * COLOURS; k++) {
            Complex *z = &sums[k / COLOURS].c[k % COLOURS];
            *z = scale(here.position[mu] & 1 ? -1 : 1, *z);
        }
        add_hops(sums, in, ghosts, links, phases, here, mu, 1);
        if (SPANS > 1)
            add_hops(sums, in, ghosts, long_links, phases, here, mu, 3);
    }
}
#endif

INLINE bool is_wanted(States states, int column) {
    return !states || states[column].status <= COLUMN_ACTIVE;
}

// out = factor H in + multiple diagonal, on the sites of one parity. `diagonal` may be null. A
// solver's fused reduction takes it as the operator's input.
kernel void staggered_hop(Tiles tiles, Output out, Input in, Input ghosts, Input diagonal,
                          Input links, Input long_links, HopScalars s, Phases phases,
                          FUSED_PARAMETERS) {
    const int site = swept_site(tiles), first = OWN_COLUMNS == COLUMNS ? 0 : own_column();
    bool has_work = false;
    UNROLL
    for (int i = 0; i < OWN_COLUMNS; i++)
        has_work |= is_wanted(states, first + i);
    if (site >= HALF_VOLUME || !has_work)
        return;
    Vector sums[OWN_COLUMNS] = {0};
    hopping_sums(sums, in, ghosts, links, long_links, phases, standpoint(site, s.parity, first));
    UNROLL_UNLESS_TINY
    for (int i = 0; i < OWN_COLUMNS; i++) {
        if (!is_wanted(states, first + i))
            continue;
        Site given = {0}, result = site_scale((real)s.factor, SUM_OF_COLUMN(sums, i));
        if (diagonal) {
            given = load_column(BITS, diagonal, site, first + i);
            result = site_add_scaled(result, (real)s.site.multiple, given);
        }
        const Site stored = with_reduction(result, given, out, site, first + i, FUSED_ARGUMENTS);
        store_site(stored.z, VECTOR_LAYOUT, out, site, first + i);
    }
}
