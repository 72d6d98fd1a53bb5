// The clover field strength.
#include "common/sweep.cl"
#include "gauge/paths.cl"
#include "gauge/planes.cl"

// F = (Q - Q^+) / 8, where Q is the sum of the four plaquettes around a site.
kernel void field_strength(Tiles tiles, Output strength, Input owned, Input ghosts) {
    const int site = swept_site(tiles), plane = (int)get_global_id(1);
    if (site >= VOLUME)
        return;
    const Links links = {owned, ghosts};
    const int4 x = point_of_any(site);
    Step a = step_of(first_direction(plane), 1), b = step_of(second_direction(plane), 1);
    Matrix q = matrix_zero();
#pragma unroll 1
    for (int leaf = 0; leaf < 4; leaf++) {
        q = matrix_add_product(q, link_along(links, x, a),
                               staple(links, after(x, a), reversed(a), b));
        const Step turned = reversed(a);
        a = b;
        b = turned;
    }
    store_plane(strength, site, plane, matrix_scale(0.125, matrix_add_scaled(q, -1, dagger(q))));
}
