#include "common/edges.h"
#include "gauge/planes.cl"

// The clover energy and charge of each site, as the two parts of one complex number. They are zero
// on an open boundary. A time slice has `slice_sites` of each parity.
kernel void densities(Output out, Input strength, int sites, int slice_sites, Edges edges) {
    const int site = (int)get_global_id(0);
    if (site >= sites)
        return;
    const bool is_inside = edge_distance(edges, site % (sites / 2) / slice_sites) > 0;
    double sums[2] = {0, 0};
#pragma unroll 1
    for (int k = 0; is_inside && k < 3; k++)
        add_energy_and_charge(sums, strength, site, k);
    const Complex both = complex_of(sums[0], sums[1] / (4 * M_PI * M_PI));
    store_site(&both, LAYOUT(64, 1, 1), out, site, 0);
}
