// The projection of fat links to U(N), W = V (V^+ V)^(-1/2), and its chain rule.
#include "common/sweep.cl"
#include "gauge/fields.cl"
#include "gauge/unitarise.cl"

// The derivative grows as the inverse of the least singular value, which forces raise to this.
#define LEAST_SINGULAR_VALUE 0.005

kernel void project_to_unitary(Tiles tiles, Output out, Input links, int sites) {
    const int site = swept_site(tiles), mu = own_direction();
    if (site < sites)
        store_link(out, site, mu, unitarised(load_link(links, site, mu)));
}

// The determinant, over a bound on the product of the other singular values.
INLINE real bound_on_singular_values(Matrix v) {
    const real mean_square = matrix_norm2(v) / (COLOURS - 1);
    return sqrt(norm2(determinant(v)) / pown(mean_square, COLOURS - 1));
}

// W is the gradient of the sum of the singular values, so its derivative is a symmetric map, and is
// its own chain rule. Adding a multiple of W raises all singular values, and leaves W as it is.
kernel void pull_back_projection(Tiles tiles, Output derivative, Input links, int sites) {
    const int site = swept_site(tiles), mu = own_direction();
    if (site >= sites)
        return;
    Matrix v = load_link(links, site, mu);
    const real shortfall = LEAST_SINGULAR_VALUE - bound_on_singular_values(v);
    if (shortfall > 0)
        v = matrix_add_scaled(v, shortfall, unitarised(v));
    store_link(derivative, site, mu, change_of_unitarised(v, load_link(derivative, site, mu)));
}
