// One step of smearing the spatial links with their spatial staples: stout if STOUT is 1, else APE.
#include "common/sweep.cl"
#include "gauge/paths.cl"

// The group element w (w^+ w)^(-1/2), less the phase of its determinant. Unlike Gram-Schmidt, this
// is gauge covariant. The iteration, Newton and Schulz's, needs singular values below sqrt 3.
INLINE Matrix unitarised(Matrix w) {
    w = matrix_scale(sqrt(2.9 / matrix_norm2(w)), w);
    real distance2 = 1;
    for (int i = 0; i < 200 && distance2 > 1e-18; i++) {
        const Matrix excess = matrix_add_product(matrix_diagonal(complex_of(-1, 0)), dagger(w), w);
        distance2 = matrix_norm2(excess);
        w = matrix_add_product(w, w, matrix_scale(-0.5, excess));
    }
    const Complex d = determinant(w);
    const real angle = -atan2(d.im, d.re) / COLOURS;
    return product(matrix_diagonal(complex_of(cos(angle), sin(angle))), w);
}

INLINE Matrix smeared(Matrix u, Matrix detours, real weight) {
    if (STOUT) // matrix_of(force_of(w)) is half the traceless anti-Hermitian part of w
        return product(
            exponential(matrix_scale(2 * weight, matrix_of(force_of(product(detours, dagger(u)))))),
            u);
    return unitarised(matrix_add_scaled(matrix_scale(1 - weight, u), weight / 4, detours));
}

kernel void smear_links(Tiles tiles, Output out, Input owned, Input ghosts, double weight) {
    const int site = swept_site(tiles), mu = own_direction();
    if (site >= VOLUME)
        return;
    const Links links = {owned, ghosts};
    Matrix u = load_link(owned, site, mu);
    if (mu < 3) {
        Matrix detours = matrix_zero();
#pragma unroll 1
        for (int side = 0; side < 4; side++) {
            const Step via = step_of((mu + 1 + side / 2) % 3, side % 2 ? -1 : 1);
            detours = matrix_add_scaled(detours, 1,
                                        detour(links, point_of_any(site), step_of(mu, 1), via));
        }
        u = smeared(u, detours, weight);
    }
    store_link(out, site, mu, u);
}
