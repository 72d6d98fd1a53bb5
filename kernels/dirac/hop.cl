#include "dirac/hop_links.cl"
#include "dirac/neighbours.cl"
#include "dirac/site_matrix.cl"
#include "dirac/site_place.h"

// out = factor H in + diagonal, on the sites of `parity`, with a site matrix at SITE_PLACE.
// `diagonal` may be null.
//   H in(x) = sum_mu (1 - gamma_mu) U_mu(x) in(x + mu) + (1 + gamma_mu) U_mu(x - mu)^+ in(x - mu)
kernel void hop(Output out, Input in, Input ghosts, Input links, Input diagonal, double factor,
                int parity, int adjoint, Phases phases, Input blocks, double scalar, double twist) {
    const int site = (int)get_global_id(0), column = COLUMNS > 1 ? (int)get_global_id(1) : 0;
    if (site >= HALF_VOLUME)
        return;
    const int4 x = point_of(site, parity);
    Spinor sum = {0};
    UNROLL
    for (int direction = 0; direction < 8; direction++) {
        const int mu = direction / 2, step = direction % 2 ? -1 : 1;
        const HalfSpinor h = neighbour(in, ghosts, phases, x, column, mu, step, adjoint);
        const Matrix u = load_hop_link(links, site, direction, COLUMNS == 1);
        sum = add_expanded(sum, transported(u, h), mu, projector_sign(step, adjoint));
    }

    const SiteMatrix m = {blocks, (real)scalar, (real)twist, adjoint};
    Spinor result = {0};
    if (SITE_PLACE == SITE_ON_DIAGONAL)
        result = site_matrix_times(m, site, load_spinor(diagonal, site, column));
    else if (diagonal)
        result = load_spinor(diagonal, site, column);
    UNROLL
    for (int k = 0; k < 4 * COLOURS; k++) {
        Complex *z = &result.s[k / COLOURS].c[k % COLOURS];
        *z = add_scaled(*z, (real)factor, sum.s[k / COLOURS].c[k % COLOURS]);
    }
    if (SITE_PLACE == SITE_ON_RESULT)
        result = site_matrix_times(m, site, result);
    store_site((const Complex *)&result, streamed_if(true, SPINOR_LAYOUT), out, site, column);
}
