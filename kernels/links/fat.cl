// The fat links of one direction mu, by nested staples. Let T_nu Z be the two staples along nu
// whose middle link is Z. With the three directions nu, rho and sigma across mu,
//   A_nu = T_nu Z,
//   Q_nu = three Z / 2 + lepage A_nu + five (A_rho + A_sigma)
//          + seven (T_rho A_sigma + T_sigma A_rho),
//   F(Z) = (one - 6 lepage) Z + sum_nu (T_nu Q_nu + three A_nu / 2),
// and F(U) is the fat link. This uses that the links are unitary, so that T_nu T_nu is Lepage's two
// paths plus 2. A and Q are stored in the column nu.
#include "links/fat_weights.h"
#include "links/strands.cl"

#define FIELD(name) Input name, Input name##_ghosts
#define STRAND(name, column) strand_of(name, name##_ghosts, column)

// sum + weight T_nu middle
#define ADD_T(sum, weight, nu, middle) \
    add_staples(sum, weight, STRAND(u, nu), middle, STRAND(u, nu), point_of_any(site), mu, nu)

kernel void inner_staples(Tiles tiles, Output a, FIELD(u), FIELD(z), int mu) {
    const int site = swept_site(tiles), nu = across(mu, own_direction());
    if (site < VOLUME)
        store_link(a, site, nu, ADD_T(matrix_zero(), 1, nu, STRAND(z, mu)));
}

kernel void middle_staples(Tiles tiles, Output q, FIELD(u), Input z, FIELD(a), int mu,
                           FatWeights c) {
    const int site = swept_site(tiles), i = own_direction(), nu = across(mu, i);
    if (site >= VOLUME)
        return;
    Matrix sum = matrix_scale(c.three / 2, load_link(z, site, mu));
    sum = matrix_add_scaled(sum, c.lepage, load_link(a, site, nu));
#pragma unroll 1
    for (int k = 1; k < 3; k++) {
        const int rho = across(mu, i + k), sigma = across(mu, i + 3 - k);
        sum = matrix_add_scaled(sum, c.five, load_link(a, site, sigma));
        sum = ADD_T(sum, c.seven, rho, STRAND(a, sigma));
    }
    store_link(q, site, nu, sum);
}

// Adds F(Z).
kernel void outer_staples(Tiles tiles, Output out, FIELD(u), Input z, Input a, FIELD(q), int mu,
                          FatWeights c) {
    const int site = swept_site(tiles);
    if (site >= VOLUME)
        return;
    Matrix sum =
        matrix_add_scaled(load_link(out, site, mu), c.one - 6 * c.lepage, load_link(z, site, mu));
#pragma unroll 1
    for (int i = 0; i < 3; i++) {
        const int nu = across(mu, i);
        sum = matrix_add_scaled(sum, c.three / 2, load_link(a, site, nu));
        sum = ADD_T(sum, 1, nu, STRAND(q, nu));
    }
    store_link(out, site, mu, sum);
}

// Adds the derivative of Re tr G^+ F(U) by the links in the sides of the staples. Each T_nu has a
// field of G on one side and one of U on the other, in four pairs.
kernel void side_derivatives(Tiles tiles, Output out, FIELD(u), FIELD(a_u), FIELD(q_u), FIELD(g),
                             FIELD(a_g), FIELD(q_g), int mu, FatWeights c) {
    const int site = swept_site(tiles), i = own_direction(), nu = across(mu, i);
    if (site >= VOLUME)
        return;
    Matrix sum = load_link(out, site, nu);
#pragma unroll 1
    for (int k = 0; k < 8; k++) {
        const int pair = k / 2;
        Strand first = STRAND(a_g, across(mu, i + pair)),
               last = STRAND(a_u, across(mu, i + 3 - pair));
        if (pair == 0) {
            first = STRAND(g, mu);
            last = STRAND(q_u, nu);
        } else if (pair == 3) {
            first = STRAND(q_g, nu);
            last = STRAND(u, mu);
        }
        if (k % 2) {
            const Strand other = first;
            first = last;
            last = other;
        }
        sum = add_staples(sum, pair % 3 ? c.seven : 1, first, STRAND(u, nu), last,
                          point_of_any(site), nu, mu);
    }
    store_link(out, site, nu, sum);
}

// Adds the derivative of weight Re tr G^+ U U U, where U may be each of the three links in a row.
kernel void long_derivatives(Tiles tiles, Output out, FIELD(u), FIELD(g), double weight) {
    const int site = swept_site(tiles), mu = own_direction();
    if (site >= VOLUME)
        return;
    Matrix sum = load_link(out, site, mu);
#pragma unroll 1
    for (int place = 0; place < 3; place++) {
        const int4 start = point_of_any(site) - place * unit(mu);
        Matrix term = strand_at(STRAND(g, mu), start);
#pragma unroll 1
        for (int k = 0; k < place; k++)
            term = product(dagger(strand_at(STRAND(u, mu), start + k * unit(mu))), term);
#pragma unroll 1
        for (int k = 2; k > place; k--)
            term = product(term, dagger(strand_at(STRAND(u, mu), start + k * unit(mu))));
        sum = matrix_add_scaled(sum, weight, term);
    }
    store_link(out, site, mu, sum);
}
