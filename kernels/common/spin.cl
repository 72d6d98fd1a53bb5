// Dirac spinors and the projectors 1 +- gamma_mu, in the chiral basis of docs/conventions.md.
#pragma once

#include "common/colour.cl"

typedef struct {
    Vector s[4];
} Spinor;

// The upper two spin components of (1 +- gamma_mu) psi, which determine the lower two.
typedef struct {
    Vector s[2];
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
    for (int k = 0; k < 2 * COLOURS; k++) {
        const int s = k / COLOURS, c = k % COLOURS;
        const Complex partner = rotate_by(gamma_power(mu, s), psi.s[gamma_partner(mu, s)].c[c]);
        h.s[s].c[c] = add_scaled(psi.s[s].c[c], sign, partner);
    }
    return h;
}

// sum + (1 + sign gamma_mu) psi, from h = project(psi, mu, sign).
INLINE Spinor add_expanded(Spinor sum, HalfSpinor h, int mu, real sign) {
    UNROLL
    for (int k = 0; k < 2 * COLOURS; k++) {
        const int s = k / COLOURS, c = k % COLOURS, partner = gamma_partner(mu, s);
        sum.s[s].c[c] = add(sum.s[s].c[c], h.s[s].c[c]);
        sum.s[partner].c[c] =
            add_scaled(sum.s[partner].c[c], sign, rotate_by(4 - gamma_power(mu, s), h.s[s].c[c]));
    }
    return sum;
}

INLINE HalfSpinor transported(Matrix u, HalfSpinor h) {
    h.s[0] = matrix_times_vector(u, h.s[0]);
    h.s[1] = matrix_times_vector(u, h.s[1]);
    return h;
}

INLINE HalfSpinor half_spinor_times(Complex z, HalfSpinor h) {
    UNROLL
    for (int k = 0; k < 2 * COLOURS; k++)
        h.s[k / COLOURS].c[k % COLOURS] = times(z, h.s[k / COLOURS].c[k % COLOURS]);
    return h;
}
