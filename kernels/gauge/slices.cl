#include "common/sum.cl"
#include "gauge/paths.cl"
#include "gauge/planes.cl"

INLINE real plaquette_deficit(Links links, int4 x, int plane) {
    const Step a = step_of(first_direction(plane), 1), b = step_of(second_direction(plane), 1);
    return COLOURS -
           real_trace(link_along(links, x, a), staple(links, after(x, a), reversed(a), b));
}

// For each time slice and one component of the magnetic and electric fields: sums N - Re tr of
// their two plaquettes, and the two sums of add_energy_and_charge.
SUMMING_KERNEL void slice_energies(global double *partials, Input owned, Input ghosts,
                                   Input strength) {
    local double scratch[4 * GROUP];
    const Links links = {owned, ghosts};
    const int k = (int)get_global_id(1);
    double sums[4] = {0, 0, 0, 0};
    for (int parity = 0; parity < 2; parity++) {
        FOR_SITES_OF_SLICE (site, HALF_VOLUME / LT) {
            sums[0] += plaquette_deficit(links, point_of(site, parity), k);
            sums[1] += plaquette_deficit(links, point_of(site, parity), 3 + k);
            add_energy_and_charge(sums + 2, strength, site + parity * HALF_VOLUME, k);
        }
    }
    store_partials(ADD, sums, 4, scratch, partials);
}
