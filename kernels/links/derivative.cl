#include "common/sweep.cl"
#include "gauge/fields.cl"

// Of an action that changes by Re tr(G^+ dU).
kernel void force_of_derivative(Tiles tiles, Output force, Input links, Input derivative,
                                int sites) {
    const int site = swept_site(tiles), mu = own_direction();
    if (site >= sites)
        return;
    const Matrix w = product(load_link(links, site, mu), dagger(load_link(derivative, site, mu)));
    store_algebra(force, site, mu, force_of(w));
}
