// The COMPONENTS numbers of one site and column of any field, as a vector.
#pragma once

#include "common/access.cl"

typedef struct {
    Complex z[COMPONENTS];
} Site;

// A work-item's column is its place in the second dimension.
INLINE int own_column(void) {
    return COLUMNS > 1 ? (int)get_global_id(1) : 0;
}

INLINE Site site_of(const Complex *z) {
    Site v;
    UNROLL
    for (int k = 0; k < COMPONENTS; k++)
        v.z[k] = z[k];
    return v;
}

INLINE Site load_column(int bits, global const void *field, int site, int column) {
    Site v;
    load_site(v.z, LAYOUT(bits, COLUMNS, COMPONENTS), field, site, column);
    return v;
}

INLINE Site load_as(int bits, global const void *field, int site) {
    return load_column(bits, field, site, own_column());
}

INLINE void store_as(int bits, global void *field, int site, Site v) {
    store_site(v.z, LAYOUT(bits, COLUMNS, COMPONENTS), field, site, own_column());
}

INLINE Site load(global const void *field, int site) {
    return load_as(BITS, field, site);
}

INLINE void store(global void *field, int site, Site v) {
    store_as(BITS, field, site, v);
}

INLINE Site site_scale(real s, Site x) {
    UNROLL
    for (int k = 0; k < COMPONENTS; k++)
        x.z[k] = scale(s, x.z[k]);
    return x;
}

INLINE Site site_times(Complex a, Site x) {
    UNROLL
    for (int k = 0; k < COMPONENTS; k++)
        x.z[k] = times(a, x.z[k]);
    return x;
}

// y + s x
INLINE Site site_add_scaled(Site y, real s, Site x) {
    UNROLL
    for (int k = 0; k < COMPONENTS; k++)
        y.z[k] = add_scaled(y.z[k], s, x.z[k]);
    return y;
}

// y + a x
INLINE Site site_add_product(Site y, Complex a, Site x) {
    UNROLL
    for (int k = 0; k < COMPONENTS; k++)
        y.z[k] = add_product(y.z[k], a, x.z[k]);
    return y;
}

INLINE real site_norm2(Site x) {
    real sum = 0;
    UNROLL
    for (int k = 0; k < COMPONENTS; k++)
        sum = add_norm2(sum, x.z[k]);
    return sum;
}

// x^+ y
INLINE Complex site_dot(Site x, Site y) {
    Complex sum = complex_of(0, 0);
    UNROLL
    for (int k = 0; k < COMPONENTS; k++)
        sum = add_product(sum, conjugate(x.z[k]), y.z[k]);
    return sum;
}
