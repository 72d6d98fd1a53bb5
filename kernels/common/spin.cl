// Dirac spinors and the projectors 1 +- gamma_mu, in the chiral basis of docs/conventions.md.
#pragma once

#include "common/colour.cl"

// A doublet has 2, which share their links.
#ifndef FLAVOURS
#define FLAVOURS 1
#endif

enum { SPINOR_COMPONENTS = 4 * FLAVOURS * COLOURS };

// As [flavour][spin].
typedef struct {
    Vector s[4 * FLAVOURS];
} Spinor;

// The upper two spin components of (1 +- gamma_mu) psi, which determine the lower two.
typedef struct {
    Vector s[2 * FLAVOURS];
} HalfSpinor;

// Row s = 0, 1 of gamma_mu has one entry: i^gamma_power in the column gamma_partner.
INLINE int gamma_partner(int mu, int s) {
    return mu < 2 ? 3 - s : 2 + s;
}

INLINE int gamma_power(int mu, int s) {
    const int in_row_0 = mu % 2 ? 2 : 3;
    return s == 1 && (mu == 1 || mu == 2) ? (in_row_0 + 2) % 4 : in_row_0;
}

INLINE HalfSpinor project(Spinor psi, int mu, real sign) {
    HalfSpinor h;
    UNROLL
    for (int k = 0; k < SPINOR_COMPONENTS / 2; k++) {
        const int s = k / COLOURS % 2, c = k % COLOURS;
        const Vector *own = psi.s + k / (2 * COLOURS) * 4;
        const Complex partner = rotate_by(gamma_power(mu, s), own[gamma_partner(mu, s)].c[c]);
        h.s[k / COLOURS].c[c] = add_scaled(own[s].c[c], sign, partner);
    }
    return h;
}

// sum + (1 + sign gamma_mu) psi, from h = project(psi, mu, sign).
INLINE Spinor add_expanded(Spinor sum, HalfSpinor h, int mu, real sign) {
    UNROLL
    for (int k = 0; k < SPINOR_COMPONENTS / 2; k++) {
        const int s = k / COLOURS % 2, c = k % COLOURS, partner = gamma_partner(mu, s);
        const Complex z = h.s[k / COLOURS].c[c];
        Vector *own = sum.s + k / (2 * COLOURS) * 4;
        own[s].c[c] = add(own[s].c[c], z);
        own[partner].c[c] =
            add_scaled(own[partner].c[c], sign, rotate_by(4 - gamma_power(mu, s), z));
    }
    return sum;
}

INLINE HalfSpinor transported(Matrix u, HalfSpinor h) {
    UNROLL
    for (int s = 0; s < 2 * FLAVOURS; s++)
        h.s[s] = matrix_times_vector(u, h.s[s]);
    return h;
}

INLINE HalfSpinor half_spinor_times(Complex z, HalfSpinor h) {
    UNROLL
    for (int k = 0; k < SPINOR_COMPONENTS / 2; k++)
        h.s[k / COLOURS].c[k % COLOURS] = times(z, h.s[k / COLOURS].c[k % COLOURS]);
    return h;
}
