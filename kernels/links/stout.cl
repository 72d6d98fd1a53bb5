// One stout step V = exp(X) U, with X = rho TA(C U^+) and the staples C, and its chain rule.
#include "links/strands.cl"

// C U^+
INLINE Matrix plaquettes(global const void *owned, global const void *ghosts, int site, int mu) {
    Matrix sum = matrix_zero();
#pragma unroll 1
    for (int i = 0; i < 3; i++) {
        const Strand side = strand_of(owned, ghosts, across(mu, i));
        sum = add_staples(sum, 1, side, strand_of(owned, ghosts, mu), side, point_of_any(site), mu,
                          side.column);
    }
    return product(sum, dagger(load_link(owned, site, mu)));
}

INLINE Matrix traceless_antihermitian(real factor, Matrix w) {
    return matrix_scale(2 * factor, matrix_of(force_of(w)));
}

kernel void stout_step(Tiles tiles, Output out, Input owned, Input ghosts, double rho) {
    const int site = swept_site(tiles), mu = own_direction();
    if (site >= VOLUME)
        return;
    const Matrix x = traceless_antihermitian(rho, plaquettes(owned, ghosts, site, mu));
    store_link(out, site, mu, product(exponential(x), load_link(owned, site, mu)));
}

// [a, b] of two anti-Hermitian matrices.
INLINE Matrix commutator(Matrix a, Matrix b) {
    const Matrix ab = product(a, b);
    return matrix_add_scaled(ab, -1, dagger(ab));
}

// The integral of exp(-s x) w exp(s x) from s = 0 to 1, by its series in commutators. That divides
// by no difference of eigenvalues, so equal ones need no care.
INLINE Matrix mean_rotation(Matrix w, Matrix x) {
    const real negligible = 1e-34 * matrix_norm2(w);
    Matrix sum = w;
#pragma unroll 1
    for (int n = 2; n < 100 && matrix_norm2(w) > negligible; n++) {
        w = matrix_scale((real)1 / n, commutator(w, x));
        sum = matrix_add_scaled(sum, 1, w);
    }
    return sum;
}

// Turns the force on V into that on U at fixed staples. What is left of the action's change is
// Re tr(B^+ dC), with the B of `by_staples`.
kernel void pull_back_exponential(Tiles tiles, Output force, Output by_staples, Input owned,
                                  Input ghosts, double rho) {
    const int site = swept_site(tiles), mu = own_direction();
    if (site >= VOLUME)
        return;
    const Matrix loops = plaquettes(owned, ghosts, site, mu);
    const Matrix x = traceless_antihermitian(rho, loops);
    const Matrix w = matrix_scale(2, matrix_of(load_algebra(force, site, mu)));
    const Matrix lambda = mean_rotation(w, x), weight = matrix_scale(-rho, lambda);
    const Matrix turned = matrix_add_scaled(w, 1, commutator(lambda, x));
    store_algebra(force, site, mu, force_of(matrix_add_product(turned, weight, loops)));
    store_link(by_staples, site, mu, product(weight, load_link(owned, site, mu)));
}

// Adds the force of that rest: B takes the place of each side of the staples in turn.
kernel void pull_back_staples(Tiles tiles, Output force, Input owned, Input ghosts, Input b_owned,
                              Input b_ghosts) {
    const int site = swept_site(tiles), mu = own_direction();
    if (site >= VOLUME)
        return;
    Matrix sum = matrix_zero();
#pragma unroll 1
    for (int i = 0; i < 9; i++) {
        const int nu = across(mu, i / 3);
        Strand sides[3];
        UNROLL
        for (int k = 0; k < 3; k++)
            sides[k] = strand_of(k == i % 3 ? b_owned : owned, k == i % 3 ? b_ghosts : ghosts,
                                 k == 1 ? mu : nu);
        sum = add_staples(sum, 1, sides[0], sides[1], sides[2], point_of_any(site), mu, nu);
    }
    add_to_algebra(force, site, mu, force_of(product(load_link(owned, site, mu), dagger(sum))));
}
