#include "dslash/staggered.cl"

#include "common/edges.h"
#include "common/sweep.cl"
#include "gauge/fields.cl"

// -1 to the sum of the coordinates before mu. Blocks begin at even coordinates.
INLINE real eta(Standpoint here, int mu) {
    const int sum = (mu > 0 ? here.position[0] : 0) + (mu > 1 ? here.position[1] : 0) +
                    (mu > 2 ? here.position[2] : 0);
    return sum & 1 ? -1 : 1;
}

// As hop_force of derivative.cl, for the plain staggered H. Here
//   w = factor eta_mu(n) U_mu(n) [x(n + mu) y(n)^+ - y(n + mu) x(n)^+].
kernel void hop_force(Tiles tiles, Output force, Input links, Input x_here, Input x_there,
                      Input x_ghosts, Input y_here, Input y_there, Input y_ghosts, double factor,
                      int parity, Phases phases, Edges edges) {
    const int site = swept_site(tiles);
    if (site >= HALF_VOLUME)
        return;
    const int link = site + parity * HALF_VOLUME;
    UNROLL_UNLESS_TINY
    for (int mu = 0; mu < 4; mu++) {
        if (mu != own_direction()) // makes mu a constant
            continue;
        Standpoint n = standpoint(site, parity, 0);
        Matrix ahead = matrix_zero(), behind = matrix_zero();
        for (; n.column < COLUMNS; n.column++) {
            ahead = add_outer_product(ahead, neighbour(x_there, x_ghosts, n, mu, 1),
                                      load_vector(y_here, site, n.column));
            behind = add_outer_product(behind, neighbour(y_there, y_ghosts, n, mu, 1),
                                       load_vector(x_here, site, n.column));
        }
        const Matrix u = with_phase(load_link(links, link, mu), phases, n, mu, 1);
        const Matrix w = product(u, matrix_add_scaled(ahead, -1, behind));
        add_to_algebra(force, link, mu, force_of(matrix_scale(factor * eta(n, mu), w)));
    }
}
