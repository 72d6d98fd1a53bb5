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

INLINE void add_to_matrix(global void *field, int link, int mu, real factor, Matrix more) {
    store_link(field, link, mu, matrix_add_scaled(load_link(field, link, mu), factor, more));
}

// For improved links V over one and three steps, the G of dS = Re tr(G^+ dV):
//   G^+ = factor eta_mu(n) [x(n + steps mu) y(n)^+ - y(n + steps mu) x(n)^+].
// `by_long` and `by_base` may be null.
kernel void hop_derivative(Tiles tiles, Output by_fat, Output by_long, Output by_base, Input x_here,
                           Input x_there, Input x_ghosts, Input y_here, Input y_there,
                           Input y_ghosts, double factor, int parity, Phases phases,
                           double naik_epsilon) {
    const int site = swept_site(tiles), link = site + parity * HALF_VOLUME;
    if (site >= HALF_VOLUME)
        return;
    UNROLL_UNLESS_TINY
    for (int k = 0; k < 8; k++) {
        const int mu = k / 2, steps = k % 2 ? 3 : 1;
        if (mu != own_direction() || (steps == 3 && !by_long))
            continue;
        Standpoint n = standpoint(site, parity, 0);
        Matrix w = matrix_zero();
        for (; n.column < COLUMNS; n.column++) {
            w = add_outer_product(matrix_scale(-1, w), neighbour(y_there, y_ghosts, n, mu, steps),
                                  load_vector(x_here, site, n.column));
            w = add_outer_product(matrix_scale(-1, w), neighbour(x_there, x_ghosts, n, mu, steps),
                                  load_vector(y_here, site, n.column));
        }
        const Matrix g = dagger(with_phase(w, phases, n, mu, steps));
        const real weight = factor * eta(n, mu);
        add_to_matrix(steps == 1 ? by_fat : by_long, link, mu,
                      steps == 1 ? weight : weight * (1 + naik_epsilon), g);
        if (steps == 1 && by_base)
            add_to_matrix(by_base, link, mu, weight * naik_epsilon / 8, g);
    }
}
