// The staples of the plaquette action, with those of rectangles if RECTANGLES is 1. If BY_PATHS is
// 1, they are those of a table instead.
#pragma once

#include "common/edges.h"
#include "gauge/path_sum.cl"

// A table's paths have the factor c0.
#define ACTION_PARAMETERS double c0, double c1, Table table, int paths, Edges edges, double cg
#define ACTION_ARGUMENTS c0, c1, table, paths, edges, cg

#define STAPLE(links, x, a, via) reusable_staple(links, x, a, via, STORED_STAPLES)

// The weighted paths from x + a back to x that close a loop on the side b. A plaquette's has three
// links; each of the three rectangles replaces one of them by a staple.
INLINE Matrix staples_on_side(Links links, int4 x, Step a, Step b, real c0, real c1) {
    const int4 front = after(x, a), corner = after(front, b), back = after(x, b);
    const Matrix up = link_along(links, front, b);
    const Matrix across = link_along(links, corner, reversed(a));
    const Matrix down = link_along(links, back, reversed(b));
    Matrix first = matrix_scale(c0, up);
    if (!RECTANGLES)
        return product(first, product(across, down));
    first = matrix_add_scaled(first, c1, STAPLE(links, front, b, a));
    const Matrix sum = product(first, product(across, down));
    Matrix rest = product(STAPLE(links, corner, reversed(a), b), down);
    rest = matrix_add_product(rest, across, STAPLE(links, back, reversed(b), reversed(a)));
    return matrix_add_product(sum, matrix_scale(c1, up), rest);
}

// S = -Re tr(U_mu(x) staples) + terms without that link, if c0 and c1 include the factor beta / N.
INLINE Matrix staples(Links links, int4 x, int mu, ACTION_PARAMETERS) {
    const real spatial = IS_OPEN && mu < 3 ? spatial_loop_weight(edges, x.w, cg) : 1;
    if (BY_PATHS)
        return matrix_scale(c0, dagger(weighted_path_sum(links, x, mu, table, paths, spatial)));
    Matrix sum = matrix_zero();
#pragma unroll 1
    for (int side = 0; side < 6; side++) {
        const Step b = side_step(mu, side);
        if (LACKS(mu) || LACKS(b.mu))
            continue;
        sum = matrix_add_scaled(sum, b.mu < 3 ? spatial : 1,
                                staples_on_side(links, x, step_of(mu, 1), b, c0, c1));
    }
    return sum;
}
