// The derivative of the field strength F = (Q - Q^+) / 8 of strength.cl.
#include "common/sweep.cl"
#include "gauge/paths.cl"
#include "gauge/planes.cl"

// The part of a weight at any point near the block that Q sees.
INLINE Matrix insertion(Links weights, int4 x, int plane) {
    const Matrix w =
        load_plane(is_ghost(x) ? weights.ghosts : weights.owned, index_near_block(x), plane);
    return matrix_add_scaled(w, -1, dagger(w));
}

// The staple on the side b of a link along a, with a weight put in at each corner in turn.
INLINE Matrix weighted_staple(Links links, Links weights, int4 x, Step a, Step b) {
    const int plane = plane_of(a.mu, b.mu);
    const int4 front = after(x, a), corner = after(front, b), back = after(x, b);
    Matrix path = link_along(links, front, b);
    Matrix sum = product(insertion(weights, front, plane), path);
    sum = matrix_add_product(sum, path, insertion(weights, corner, plane));
    const Matrix across = link_along(links, corner, reversed(a));
    path = product(path, across);
    sum = matrix_add_product(product(sum, across), path, insertion(weights, back, plane));
    const Matrix down = link_along(links, back, reversed(b));
    return matrix_add_product(product(sum, down), product(path, down),
                              insertion(weights, x, plane));
}

// Adds the force of the action sum Re tr(F weight), over sites and planes.
kernel void add_strength_force(Tiles tiles, Output force, Input owned, Input ghosts,
                               Input weights_owned, Input weights_ghosts) {
    const int site = swept_site(tiles), mu = own_direction();
    if (site >= VOLUME)
        return;
    const Links links = {owned, ghosts}, weights = {weights_owned, weights_ghosts};
    const int4 x = point_of_any(site);
    Matrix sum = matrix_zero();
#pragma unroll 1
    for (int side = 0; side < 6; side++) {
        const Step b = side_step(mu, side);
        const int orientation = first_direction(plane_of(mu, b.mu)) == mu ? b.sign : -b.sign;
        sum = matrix_add_scaled(sum, 0.125 * orientation,
                                weighted_staple(links, weights, x, step_of(mu, 1), b));
    }
    add_to_algebra(force, site, mu, force_of(product(load_link(owned, site, mu), sum)));
}
