// The last kernel of an operator does a solver's next sums while it still has the numbers.
#pragma once

#include "solver/krylov.cl"

#define FUSED_PARAMETERS int fused, States states, Input other, Partials partials, float2 relaxation
#define FUSED_ARGUMENTS fused, states, other, partials, relaxation

// r - alpha image, with the sums of FUSED_DESCEND.
INLINE Site descended(Site image, global const void *r, int site, int column, States states,
                      Partials partials) {
    const real alpha = (scalar)states[column].alpha.re;
    const Site next = site_add_scaled(load_column(BITS, r, site, column), -alpha, image);
    const real sums[] = {site_norm2(next), -alpha * site_dot(next, image).re};
    store_tile_sums(sums, 2, partials, site, column);
    return next;
}

// Given a site of M in and of `in`, returns what to store in `out`. state.h lists the sums.
OUTLINE_IF_TINY Site with_reduction(Site image, Site in, global const void *out, int site,
                                    int column, FUSED_PARAMETERS) {
    if (fused == FUSED_NORM) {
        const real sum = site_norm2(image);
        store_tile_sums(&sum, 1, partials, site, column);
    } else if (fused == FUSED_OVERLAP) {
        const Complex a = site_dot(load_column(BITS, other, site, column), image);
        const real sums[] = {a.re, a.im};
        store_tile_sums(sums, 2, partials, site, column);
    } else if (fused == FUSED_MINIMISE) {
        const Site shadow = load_column(BITS, other, site, column);
        const Complex a = site_dot(image, in), b = site_dot(shadow, image),
                      c = site_dot(shadow, in);
        const real sums[] = {a.re, a.im, site_norm2(image), site_norm2(in), b.re, b.im, c.re, c.im};
        store_tile_sums(sums, 8, partials, site, column);
    } else if (fused == FUSED_CONJUGATE) {
        const Site r = load_column(BITS, other, site, column);
        const real sums[] = {site_norm2(in), site_norm2(image), site_norm2(r),
                             site_dot(r, image).re};
        store_tile_sums(sums, 4, partials, site, column);
    } else if (fused == FUSED_DESCEND) {
        image = descended(image, out, site, column, states, partials);
    } else if (fused == FUSED_RECUR) {
        image = site_add_scaled(site_scale((scalar)relaxation.x, image), (scalar)relaxation.y,
                                load_column(BITS, other, site, column));
    } else if (BITS < 64 && fused == FUSED_RELAX) { // in 64 bit it would only cost registers
        if (other)
            image = site_add_scaled(image, -1, load_column(BITS, other, site, column));
        image =
            site_add_product(in, complex_of(-(scalar)relaxation.x, -(scalar)relaxation.y), image);
    }
    return image;
}
