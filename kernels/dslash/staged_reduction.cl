// with_reduction, in stages. Three whole spinors would not fit into the registers, so the two kinds
// that sum over three take half a site at a time, and the relaxation one spinor after the other.
#pragma once

#include "common/staging.cl"
#include "solver/fused.cl"

// Of the image w, the operator's input v, and the solver's other vector.
typedef struct {
    Complex w_v, norms_w_v, other_w, other_v, norm_other;
} Products;

INLINE Site load_if_any(global const void *field, int site, int column) {
    Site v = {0};
    if (field)
        v = load_column(BITS, field, site, column);
    return v;
}

INLINE void add_products(Products *p, Site w, global const void *in, global const void *other,
                         int site, int column, int first) {
    const Site v = load_if_any(in, site, column), o = load_column(BITS, other, site, column);
    UNROLL
    for (int i = 0; i < COMPONENTS / 2; i++) {
        const int k = first + i;
        p->w_v = add_product(p->w_v, conjugate(w.z[k]), v.z[k]);
        p->norms_w_v.re = add_norm2(p->norms_w_v.re, w.z[k]);
        p->norms_w_v.im = add_norm2(p->norms_w_v.im, v.z[k]);
        p->other_w = add_product(p->other_w, conjugate(o.z[k]), w.z[k]);
        p->other_v = add_product(p->other_v, conjugate(o.z[k]), v.z[k]);
        p->norm_other.re = add_norm2(p->norm_other.re, o.z[k]);
    }
}

INLINE void store_products(Products p, int fused, Partials partials, int site, int column) {
    if (fused == FUSED_MINIMISE) {
        const real sums[] = {p.w_v.re,     p.w_v.im,     p.norms_w_v.re, p.norms_w_v.im,
                             p.other_w.re, p.other_w.im, p.other_v.re,   p.other_v.im};
        store_tile_sums(sums, 8, partials, site, column);
    } else {
        const real sums[] = {p.norms_w_v.im, p.norms_w_v.re, p.norm_other.re, p.other_w.re};
        store_tile_sums(sums, 4, partials, site, column);
    }
}

INLINE Site staged_relaxation(Site image, global const void *in, global const void *other, int site,
                              int column, float2 relaxation) {
    if (other)
        image = site_add_scaled(image, -1, load_column(BITS, other, site, column));
    const Site v = load_if_any(in, after(site, image.z, COMPONENTS), column);
    return site_add_product(v, complex_of(-(scalar)relaxation.x, -(scalar)relaxation.y), image);
}

INLINE void recur_half(Site *image, global const void *other, int site, int column,
                       float2 relaxation, int first) {
    const Site next = site_add_scaled(site_scale((scalar)relaxation.x, *image),
                                      (scalar)relaxation.y, load_column(BITS, other, site, column));
    UNROLL
    for (int i = 0; i < COMPONENTS / 2; i++)
        image->z[first + i] = next.z[first + i];
}

// `in` may be null.
INLINE Site staged_reduction(Site image, global const void *in, global const void *out, int site,
                             int column, FUSED_PARAMETERS) {
    if (BITS < 64 && fused == FUSED_RELAX)
        return staged_relaxation(image, in, other, site, column, relaxation);
    // Of a doublet in 64 bit, not even two fit.
    if (BITS == 64 && COMPONENTS == 8 * COLOURS && fused == FUSED_RECUR) {
        recur_half(&image, other, site, column, relaxation, 0);
        recur_half(&image, other, after(site, image.z, COMPONENTS / 2), column, relaxation,
                   COMPONENTS / 2);
        return image;
    }
    if (fused != FUSED_MINIMISE && fused != FUSED_CONJUGATE) {
        const Site unused = {0};
        return with_reduction(image, unused, out, site, column, FUSED_ARGUMENTS);
    }
    Products p = {0};
    add_products(&p, image, in, other, site, column, 0);
    site = after(site, (const Complex *)&p, sizeof p / sizeof(Complex));
    add_products(&p, image, in, other, site, column, COMPONENTS / 2);
    store_products(p, fused, partials, site, column);
    return image;
}
