// Fields with a colour matrix for each plane, which is antisymmetric in the plane's directions.
// The planes are numbered yz, zx, xy, xt, yt, zt.
#pragma once

#include "gauge/fields.cl"

#define PLANE_LAYOUT LAYOUT(64, 6, COLOURS *COLOURS)

INLINE int first_direction(int plane) {
    return plane < 3 ? (plane + 1) % 3 : plane - 3;
}

INLINE int second_direction(int plane) {
    return plane < 3 ? (plane + 2) % 3 : 3;
}

INLINE int plane_of(int mu, int nu) {
    return mu == 3 || nu == 3 ? mu + nu : 3 - mu - nu;
}

INLINE Matrix load_plane(global const void *field, int site, int plane) {
    Matrix m;
    load_site(m.e, PLANE_LAYOUT, field, site, plane);
    return m;
}

INLINE void store_plane(global void *field, int site, int plane, Matrix m) {
    store_site(m.e, PLANE_LAYOUT, field, site, plane);
}

// Re tr(a b), for the traceless parts of two anti-Hermitian matrices.
INLINE real traceless_product(Matrix a, Matrix b) {
    return real_trace(a, b) + trace(a).im * trace(b).im / COLOURS;
}

// Adds -tr(B B + E E) and tr(B E), for the component k of the magnetic and electric fields.
INLINE void add_energy_and_charge(double *sums, global const void *strength, int site, int k) {
    const Matrix b = load_plane(strength, site, k), e = load_plane(strength, site, 3 + k);
    sums[0] -= traceless_product(b, b) + traceless_product(e, e);
    sums[1] += traceless_product(b, e);
}
