// Sums of quark fields over each time slice. One build serves all lattices and columns.
#include "common/access.cl"
#include "common/points.cl"
#include "common/sum.cl"

// In 64 bit, a field's numbers can be taken one by one, as [column][spin][colour].
INLINE Complex number_of(global const void *field, int numbers, int site, int index) {
    Complex z;
    load_site(&z, LAYOUT(64, numbers, 1), field, site, index);
    return z;
}

// Sums exp(-i pi wave . (x + offset)) psi(x), for each number of a site.
SUMMING_KERNEL void wave_amplitudes(global double *partials, Input even, Input odd, double4 wave,
                                    int4 offset, int4 extents) {
    local double scratch[2 * GROUP];
    Complex sum = complex_of(0, 0);
    for (int parity = 0; parity < 2; parity++) {
        FOR_SITES_OF_SLICE (site, extents.x * extents.y * extents.z / 2) {
            sum = add_product(sum, plane_wave(-wave, local_point(site, parity, extents) + offset),
                              number_of(parity ? odd : even, (int)get_global_size(1), site,
                                        (int)get_global_id(1)));
        }
    }
    const double parts[2] = {sum.re, sum.im};
    store_partials(ADD, parts, 2, scratch, partials);
}

// The reverse: psi(x) = exp(i pi wave . (x + offset)) amplitudes[t][number].
kernel void fill_with_wave(Output psi, global const double2 *amplitudes, double4 wave, int4 offset,
                           int4 extents, int parity, int sites) {
    const int site = (int)get_global_id(0), index = (int)get_global_id(1);
    const int numbers = (int)get_global_size(1);
    if (site >= sites)
        return;
    const int4 x = local_point(site, parity, extents);
    const double2 amplitude = amplitudes[x.w * numbers + index];
    const Complex z = times(plane_wave(wave, x + offset), complex_of(amplitude.x, amplitude.y));
    store_site(&z, LAYOUT(64, numbers, 1), psi, site, index);
}

// Sums x_a^+ y_b over the colours, for the spins a and b of some pairs of columns: the diagonal
// ones, or else all.
SUMMING_KERNEL void spin_overlaps(global double *partials, Input x_even, Input x_odd, Input y_even,
                                  Input y_odd, int columns, int is_diagonal, int slice_sites) {
    local double scratch[2 * GROUP];
    const int entry = (int)get_global_id(1), pair = entry / (SPINS * SPINS);
    const int left = (is_diagonal ? pair : pair / columns) * SPINS + entry / SPINS % SPINS;
    const int right = pair % columns * SPINS + entry % SPINS, numbers = columns * SPINS * COLOURS;
    Complex sum = complex_of(0, 0);
    for (int parity = 0; parity < 2; parity++) {
        FOR_SITES_OF_SLICE (site, slice_sites) {
            UNROLL
            for (int c = 0; c < COLOURS; c++)
                sum = add_product(
                    sum,
                    conjugate(
                        number_of(parity ? x_odd : x_even, numbers, site, left * COLOURS + c)),
                    number_of(parity ? y_odd : y_even, numbers, site, right * COLOURS + c));
        }
    }
    const double parts[2] = {sum.re, sum.im};
    store_partials(ADD, parts, 2, scratch, partials);
}
