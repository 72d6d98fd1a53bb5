#include "dirac/hop_links.cl"
#include "dirac/neighbours.cl"

// out = factor H in + diagonal, on the sites of `parity`; `diagonal` may be null.
//   H in(x) = sum_mu (1 - gamma_mu) U_mu(x) in(x + mu) + (1 + gamma_mu) U_mu(x - mu)^+ in(x - mu)
kernel void hop(Output out, Input in, Input ghosts, Input links, Input diagonal, double factor,
                int parity, int adjoint, Phases phases) {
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

    Spinor result = {0};
    if (diagonal)
        result = load_spinor(diagonal, site, column);
    UNROLL
    for (int k = 0; k < 4 * COLOURS; k++) {
        Complex *z = &result.s[k / COLOURS].c[k % COLOURS];
        *z = add_scaled(*z, (real)factor, sum.s[k / COLOURS].c[k % COLOURS]);
    }
    store_site((const Complex *)&result, streamed(SPINOR_LAYOUT), out, site, column);
}
