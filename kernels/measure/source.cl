// A source's profile is its colour matrix at each site, with a column for each source colour.
// One build serves all lattices.
#include "common/access.cl"
#include "common/philox.h"
#include "common/points.cl"
#include "measure/dilution.h"

#define PROFILE_LAYOUT LAYOUT(64, COLOURS, COLOURS)

// On the source's time slice, or on all: a plane wave, times a random one of the 1, 2 or 4 `roots`
// of 1.
kernel void slice_profile(Output profile, int roots, int all_times, RandomStream stream,
                          double4 wave, int4 position, int sites, int parity, int4 extents,
                          int4 origin, int4 size) {
    const int site = (int)get_global_id(0), colour = (int)get_global_id(1);
    if (site >= sites)
        return;
    const int4 x = local_point(site, parity, extents) + origin;
    const int power = (int)(random_block(stream, global_site(x, size), colour).w[0] % roots);
    Complex value = rotate_by(4 / roots * power, plane_wave(wave, x - position));
    if (all_times)
        value = times(value, plane_wave(wave.wxyz, (int4)(x.w - position.w, 0, 0, 0)));
    Complex column[COLOURS];
    UNROLL
    for (int c = 0; c < COLOURS; c++)
        column[c] = scale(c == colour && (all_times || x.w == position.w), value);
    store_site(column, PROFILE_LAYOUT, profile, site, colour);
}

// The columns of the source from `first` on: the profile, times the unit matrix in spin.
kernel void spread_over_spin(Output b, Input profile, int first, int sites) {
    const int site = (int)get_global_id(0), column = (int)get_global_id(1);
    if (site >= sites)
        return;
    Complex colours[COLOURS], spinor[SPINS * COLOURS];
    load_site(colours, PROFILE_LAYOUT, profile, site, (first + column) % COLOURS);
    UNROLL
    for (int k = 0; k < SPINS * COLOURS; k++)
        spinor[k] = scale(k / COLOURS == (first + column) / COLOURS, colours[k % COLOURS]);
    store_site(spinor, LAYOUT(64, (int)get_global_size(1), SPINS * COLOURS), b, site, column);
}

// Z4 noise on the whole lattice. The columns are the parts from `first` on, counted through all
// noise vectors.
kernel void diluted_noise(Output b, RandomStream stream, Dilution dilution, int first, int sites,
                          int parity, int4 extents, int4 origin, int4 size) {
    const int site = (int)get_global_id(0), column = (int)get_global_id(1);
    if (site >= sites)
        return;
    const int4 x = local_point(site, parity, extents) + origin;
    const int parts = dilution_parts(dilution);
    const int place = parity % dilution.parities + dilution.parities * (x.w % dilution.times);
    stream.purpose |= (first + column) / parts;
    Word bits = 0;
    Complex spinor[SPINS * COLOURS];
    UNROLL
    for (int k = 0; k < SPINS * COLOURS; k++) {
        const int part = k % COLOURS % dilution.colours +
                         dilution.colours * (k / COLOURS % dilution.spins + dilution.spins * place);
        bits = k % 32 ? bits >> 2 : random_block(stream, global_site(x, size), k).w[0];
        spinor[k] = rotate_by((int)(bits & 3), complex_of(part == (first + column) % parts, 0));
    }
    store_site(spinor, LAYOUT(64, (int)get_global_size(1), SPINS * COLOURS), b, site, column);
}
