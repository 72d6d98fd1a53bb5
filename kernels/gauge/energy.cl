#include "common/sum.cl"
#include "gauge/planes.cl"

// Re tr(a b), for the traceless parts of two anti-Hermitian matrices.
INLINE real traceless_product(Matrix a, Matrix b) {
    return real_trace(a, b) + trace(a).im * trace(b).im / COLOURS;
}

// Sums -tr(B B + E E) and tr(B E), for one component of the magnetic and electric fields.
SUMMING_KERNEL void energy_and_charge(global double *partials, Input strength, int sites) {
    local double scratch[2 * GROUP];
    const int k = (int)get_global_id(1);
    double sums[2] = {0, 0};
    FOR_SITES_OF_ITEM (site, sites) {
        const Matrix b = load_plane(strength, site, k), e = load_plane(strength, site, 3 + k);
        sums[0] -= traceless_product(b, b) + traceless_product(e, e);
        sums[1] += traceless_product(b, e);
    }
    store_partials(ADD, sums, 2, scratch, partials);
}
