// The conserved vector currents between two whole propagators, as the first columns of a density:
//   B(x + mu)^+ gamma5 (1 + gamma_mu) U^+ A(x) - B(x)^+ gamma5 (1 - gamma_mu) U A(x + mu)
#include "common/ghosts.cl"
#include "common/spin.cl"
#include "dslash/phases.h"
#include "gauge/fields.cl"
#include "measure/terms.h"

// That of psi, or with a `chirality` of -1 that of gamma5 psi.
INLINE HalfSpinor load_projected(global const void *propagator, int site, int column, int mu,
                                 real sign, real chirality) {
    Spinor psi;
    load_site((Complex *)&psi, LAYOUT(64, SPINOR_COMPONENTS, SPINOR_COMPONENTS), propagator, site,
              column);
    return project(psi, mu, chirality * sign);
}

// b^+ (1 +- gamma_mu) u a, from their projections.
INLINE Complex sandwich(HalfSpinor b, Matrix u, HalfSpinor a) {
    a = transported(u, a);
    Complex sum = complex_of(0, 0);
    UNROLL
    for (int k = 0; k < 2 * COLOURS; k++)
        sum = add_product(sum, conjugate(b.s[k / COLOURS].c[k % COLOURS]),
                          a.s[k / COLOURS].c[k % COLOURS]);
    return sum;
}

// One propagator at a site, and at the next one along the link.
typedef struct {
    global const void *here, *ahead;
} Ends;

INLINE Complex current(Ends a, Ends b, Matrix u, int site, int next, int mu) {
    Complex sum = complex_of(0, 0);
#pragma unroll 1
    for (int column = 0; column < SPINOR_COMPONENTS; column++) {
        sum = add(sum, sandwich(load_projected(b.ahead, next, column, mu, 1, -1), dagger(u),
                                load_projected(a.here, site, column, mu, 1, 1)));
        sum = add_scaled(sum, -1,
                         sandwich(load_projected(b.here, site, column, mu, -1, -1), u,
                                  load_projected(a.ahead, next, column, mu, -1, 1)));
    }
    return sum;
}

kernel void conserved_currents(Output density, Input links, Input a_here, Input a_there,
                               Input a_ghosts, Input b_here, Input b_there, Input b_ghosts,
                               Phases phases, int parity) {
    const int site = (int)get_global_id(0);
    if (site >= HALF_VOLUME)
        return;
    UNROLL_ON_GPU
    for (int mu = 0; mu < 4; mu++) { // makes mu a constant for the projectors
        if (mu != own_direction())
            continue;
        const int4 y = point_of(site, parity) + unit(mu);
        Matrix u = load_link(links, parity * HALF_VOLUME + site, mu);
        const double *phase = phases.factor[mu][0];
        if (component(y, mu) == component(EXTENTS, mu))
            u = product(matrix_diagonal(complex_of(phase[0], phase[1])), u);
        const Ends a = {a_here, is_ghost(y) ? a_ghosts : a_there},
                   b = {b_here, is_ghost(y) ? b_ghosts : b_there};
        const Complex value =
            current(a, b, u, site, is_ghost(y) ? ghost_slot(y, 1) : parity_index(wrapped(y)), mu);
        store_site(&value, LAYOUT(64, DENSITIES, 1), density, parity * HALF_VOLUME + site, mu);
    }
}
