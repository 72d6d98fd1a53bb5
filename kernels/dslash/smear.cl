// One step of Gaussian smearing, for a field whose components are colour vectors:
//   out = in + weight sum_{k < 3} [U_k(x) in(x + k) + U_k(x - k)^+ in(x - k) - 2 in(x)]
#include "common/ghosts.cl"
#include "common/sweep.cl"
#include "dslash/hop_links.cl"
#include "dslash/phases.h"
#include "field/site.cl"

// sum + u v
INLINE Site add_transported(Site sum, Matrix u, Site v) {
    UNROLL
    for (int k = 0; k < COMPONENTS; k++) {
        UNROLL
        for (int c = 0; c < COLOURS; c++)
            sum.z[k] = add_product(sum.z[k], AT(u, k % COLOURS, c), v.z[k - k % COLOURS + c]);
    }
    return sum;
}

INLINE Site neighbour_sum(global const void *field, global const void *ghosts,
                          global const void *links, Phases phases, int site, int parity) {
    const int4 x = point_of(site, parity);
    Site sum = {0};
    UNROLL_ON_GPU
    for (int direction = 0; direction < 6; direction++) {
        const int mu = direction / 2, backward = direction % 2;
        const int4 y = x + (1 - 2 * backward) * unit(mu);
        Matrix u = load_hop_link(links, site, direction, false, false);
        if (component(y, mu) == (backward ? -1 : component(EXTENTS, mu))) {
            const double *phase = phases.factor[mu][backward];
            UNROLL
            for (int k = 0; k < COLOURS * COLOURS; k++)
                u.e[k] = times(complex_of(phase[0], phase[1]), u.e[k]);
        }
        const int index = is_ghost(y) ? ghost_slot(y, 1) : parity_index(wrapped(y));
        sum = add_transported(sum, u, load(is_ghost(y) ? ghosts : field, index));
    }
    return sum;
}

// One launch takes both parities, so that each site comes from memory only once.
kernel void smear_quarks(Tiles tiles, Output new_even, Output new_odd, Input even, Input odd,
                         Input even_ghosts, Input odd_ghosts, Input even_links, Input odd_links,
                         double weight, Phases phases, int2 range) {
    const int place = swept_site(tiles), is_odd = place >= HALF_VOLUME;
    const int site = place - is_odd * HALF_VOLUME;
    if (place >= VOLUME || site < range.x || site >= range.y)
        return;
    const Site sum = neighbour_sum(is_odd ? even : odd, is_odd ? even_ghosts : odd_ghosts,
                                   is_odd ? odd_links : even_links, phases, site, is_odd);
    const Site own = site_scale(1 - 6 * weight, load(is_odd ? odd : even, site));
    store(is_odd ? new_odd : new_even, site, site_add_scaled(own, weight, sum));
}
