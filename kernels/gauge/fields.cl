// Fields on links. The direction is the column, and a work-item's second coordinate.
#pragma once

#include "common/access.cl"
#include "common/group.cl"

#define LINK_LAYOUT LAYOUT(64, 4, COLOURS *COLOURS)
#define ALGEBRA_LAYOUT LAYOUT(64, 4, ALGEBRA_COMPONENTS)

INLINE int own_direction(void) {
    return (int)get_global_id(1);
}

INLINE Matrix load_link(global const void *links, int site, int mu) {
    Matrix u;
    load_site(u.e, LINK_LAYOUT, links, site, mu);
    return u;
}

INLINE void store_link(global void *links, int site, int mu, Matrix u) {
    store_site(u.e, LINK_LAYOUT, links, site, mu);
}

INLINE Algebra load_algebra(global const void *field, int site, int mu) {
    Algebra a;
    load_site(a.p, ALGEBRA_LAYOUT, field, site, mu);
    return a;
}

INLINE void store_algebra(global void *field, int site, int mu, Algebra a) {
    store_site(a.p, ALGEBRA_LAYOUT, field, site, mu);
}

INLINE void add_to_algebra(global void *field, int site, int mu, Algebra a) {
    const Algebra old = load_algebra(field, site, mu);
    UNROLL
    for (int k = 0; k < ALGEBRA_COMPONENTS; k++)
        a.p[k] = add(a.p[k], old.p[k]);
    store_algebra(field, site, mu, a);
}
