#include "common/sum.cl"
#include "gauge/planes.cl"

SUMMING_KERNEL void energy_and_charge(global double *partials, Input strength, int sites) {
    local double scratch[2 * GROUP];
    const int k = (int)get_global_id(1);
    double sums[2] = {0, 0};
    FOR_SITES_OF_ITEM (site, sites) {
        add_energy_and_charge(sums, strength, site, k);
    }
    store_partials(ADD, sums, 2, scratch, partials);
}
