// A gauge transformation g that maximises the sum of Re tr g(x) U_mu(x) g(x + mu)^+ over the first
// `directions`. It has the same ghosts as the links.
#include "common/ghosts.cl"
#include "common/sum.cl"
#include "gauge/fields.cl"
#include "gauge/subgroups.cl"

#define TRANSFORMATION_LAYOUT LAYOUT(64, 1, COLOURS *COLOURS)

typedef struct {
    global const void *owned, *ghosts;
} Shared;

INLINE Matrix matrix_at(Shared field, Layout layout, int4 x, int column) {
    Matrix m;
    load_site(m.e, layout, is_ghost(x) ? field.ghosts : field.owned,
              is_ghost(x) ? ghost_slot(x, 2) : any_index(wrapped(x)), column);
    return m;
}

INLINE Matrix transformation_at(Shared g, int4 x) {
    return matrix_at(g, TRANSFORMATION_LAYOUT, x, 0);
}

// The sum of the transformed links that leave x.
INLINE Matrix outflow(Shared g, Shared links, int4 x, int directions) {
    Matrix sum = matrix_zero();
#pragma unroll 1
    for (int mu = 0; mu < directions; mu++) {
        const int4 ahead = x + unit(mu), behind = x - unit(mu);
        sum = matrix_add_product(sum, matrix_at(links, LINK_LAYOUT, x, mu),
                                 dagger(transformation_at(g, ahead)));
        sum = matrix_add_product(sum, dagger(matrix_at(links, LINK_LAYOUT, behind, mu)),
                                 dagger(transformation_at(g, behind)));
    }
    return product(transformation_at(g, x), sum);
}

// The element r that maximises Re tr(r w). The subgroups' diagonals overlap, so it takes several
// passes.
INLINE Matrix best_element(Matrix w) {
    Matrix best = matrix_diagonal(complex_of(1, 0));
#pragma unroll 1
    for (int pass = 0; pass < (COLOURS > 2 ? 4 : 1); pass++) {
        UNROLL_COLOURS
        for (int i = 0; i < COLOURS; i++) {
            UNROLL_COLOURS
            for (int j = 0; j < COLOURS; j++) {
                if (j <= i)
                    continue;
                Quaternion r;
                best_rotation(&r, w, i, j);
                best = rotate_rows(r, i, j, best);
                w = rotate_rows(r, i, j, w);
            }
        }
    }
    return best;
}

kernel void set_identity(Output g) {
    const Matrix one = matrix_diagonal(complex_of(1, 0));
    if ((int)get_global_id(0) < VOLUME)
        store_site(one.e, TRANSFORMATION_LAYOUT, g, (int)get_global_id(0), 0);
}

// Moves the sites of one parity by about best^omega. To overrelax each subgroup by itself would
// leave one diagonal generator almost at rest. `g` is the same buffer as `new_g`.
kernel void relax(global void *new_g, global const void *g, Input g_ghosts, Input links,
                  Input link_ghosts, int directions, int parity, double omega) {
    if ((int)get_global_id(0) >= HALF_VOLUME)
        return;
    const int4 x = point_of((uint)get_global_id(0), parity);
    const Shared transformation = {g, g_ghosts}, thin = {links, link_ghosts};
    const Matrix best = best_element(outflow(transformation, thin, x, directions));
    const Matrix beyond = matrix_add_scaled(matrix_diagonal(complex_of(1 - omega, 0)), omega, best);
    const Matrix own = projected_to_group(product(beyond, transformation_at(transformation, x)));
    store_site(own.e, TRANSFORMATION_LAYOUT, new_g, any_index(x), 0);
}

// Sums Re tr of the links, each twice, and the squared divergence of their traceless Hermitian
// part.
SUMMING_KERNEL void quality(global double *partials, Input g, Input g_ghosts, Input links,
                            Input link_ghosts, int directions) {
    local double scratch[2 * GROUP];
    const Shared transformation = {g, g_ghosts}, thin = {links, link_ghosts};
    double sums[2] = {0, 0};
    FOR_SITES_OF_ITEM (site, VOLUME) {
        const Matrix w = outflow(transformation, thin, point_of_any(site), directions);
        const Matrix odd = matrix_scale(0.5, matrix_add_scaled(w, -1, dagger(w)));
        sums[0] += trace(w).re;
        sums[1] +=
            matrix_norm2(matrix_add_scaled(odd, -1.0 / COLOURS, matrix_diagonal(trace(odd))));
    }
    store_partials(ADD, sums, 2, scratch, partials);
}

kernel void transform_links(Output links, Input g, Input g_ghosts) {
    const int site = (int)get_global_id(0), mu = own_direction();
    if (site >= VOLUME)
        return;
    const int4 x = point_of_any(site);
    const Shared transformation = {g, g_ghosts};
    const Matrix turned = product(transformation_at(transformation, x), load_link(links, site, mu));
    store_link(links, site, mu,
               product(turned, dagger(transformation_at(transformation, x + unit(mu)))));
}
