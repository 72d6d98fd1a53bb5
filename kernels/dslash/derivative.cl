#include "common/edges.h"
#include "common/sweep.cl"
#include "dslash/neighbours.cl"
#include "gauge/fields.cl"

// sum + the trace over spin and flavour of a b^+
INLINE Matrix add_spin_trace(Matrix sum, HalfSpinor a, HalfSpinor b) {
    UNROLL
    for (int s = 0; s < 2 * FLAVOURS; s++)
        sum = add_outer_product(sum, a.s[s], b.s[s]);
    return sum;
}

// Adds the force of factor Re(y^+ H x), summed over columns, on the links that start on `parity`.
// It changes by Re tr(omega w), where, with a trace over spin,
//   w = factor U_mu(n) [(1 - gamma_mu) x(n + mu) y(n)^+ + (1 + gamma_mu) y(n + mu) x(n)^+].
kernel void hop_force(Tiles tiles, Output force, Input links, Input x_here, Input x_there,
                      Input x_ghosts, Input y_here, Input y_there, Input y_ghosts, double factor,
                      int parity, Phases phases, Edges edges) {
    const int site = swept_site(tiles);
    if (site >= HALF_VOLUME || !quarks_use_link(edges, site / (HALF_VOLUME / LT), own_direction()))
        return;
    const int link = site + parity * HALF_VOLUME;
    UNROLL
    for (int mu = 0; mu < 4; mu++) {
        if (mu != own_direction()) // makes mu a constant for the projectors
            continue;
        Matrix w = matrix_zero();
        for (int column = 0; column < COLUMNS; column++) {
            const Standpoint n = standpoint(site, parity, column);
            w = add_spin_trace(w, neighbour(x_there, x_ghosts, phases, n, mu, 1, 1),
                               project(load_spinor(y_here, site, column), mu, -1));
            w = add_spin_trace(w, neighbour(y_there, y_ghosts, phases, n, mu, 1, -1),
                               project(load_spinor(x_here, site, column), mu, 1));
        }
        w = matrix_scale(factor, product(load_link(links, link, mu), w));
        add_to_algebra(force, link, mu, force_of(w));
    }
}
