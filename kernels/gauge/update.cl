// Work on each link by itself.
#include "common/edges.h"
#include "common/sum.cl"
#include "common/sweep.cl"
#include "gauge/fields.cl"

SUMMING_KERNEL void set_unit(Output links, int sites) {
    FOR_SITES_OF_ITEM (site, sites) {
        store_link(links, site, own_direction(), matrix_diagonal(complex_of(1, 0)));
    }
}

SUMMING_KERNEL void project_links(Output links, int sites) {
    const int mu = own_direction();
    FOR_SITES_OF_ITEM (site, sites) {
        store_link(links, site, mu, projected_to_group(load_link(links, site, mu)));
    }
}

// U = exp(step P) U
kernel void drift(Tiles tiles, Output links, int sites, Input momenta, double step) {
    const int site = swept_site(tiles), mu = own_direction();
    if (site >= sites)
        return;
    const Matrix u = load_link(links, site, mu);
    const Matrix x = matrix_scale(step, matrix_of(load_algebra(momenta, site, mu)));
    store_link(links, site, mu, product(exponential(x), u));
}

// The other kernels do not depend on the directions that the lattice has.
#ifndef DIRECTION_MASK
#define DIRECTION_MASK 15
#endif

// See gauge_distance_from_group. A time slice has `slice_sites` of each parity.
SUMMING_KERNEL void distance_from_group(global double *partials, Input links, int sites,
                                        int slice_sites, Edges edges) {
    local double scratch[GROUP];
    double largest = 0;
    FOR_SITES_OF_ITEM (site, sites) {
        const Matrix u = load_link(links, site, own_direction());
        const bool is_missing =
            (DIRECTION_MASK != 15 && !(DIRECTION_MASK >> own_direction() & 1)) ||
            (own_direction() == 3 && site % (sites / 2) / slice_sites == edges.last);
        const Matrix excess = matrix_add_product(matrix_diagonal(complex_of(-1, 0)), u, dagger(u));
        const double squares[2] = {is_missing ? matrix_norm2(u) : matrix_norm2(excess),
                                   is_missing ? 0 : norm2(add(determinant(u), complex_of(-1, 0)))};
        const bool finite = isfinite(squares[0] + squares[1]);
        largest = finite ? fmax(largest, sqrt(fmax(squares[0], squares[1]))) : INFINITY;
    }
    store_partials(MAXIMISE, &largest, 1, scratch, partials);
}
