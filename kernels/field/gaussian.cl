#include "common/philox.h"
#include "common/points.cl"
#include "field/site.cl"

// Box-Muller: two independent normal numbers from two words.
INLINE Complex normal_pair(Word first, Word second) {
    const double radius = sqrt(-2 * log(random_uniform(first)));
    const double angle = 2 * random_uniform(second);
    return complex_of((real)(radius * cospi(angle)), (real)(radius * sinpi(angle)));
}

// The first `half_volume` sites have `first_parity`, and any further ones are odd. If a site has an
// odd number of `reals`, its last imaginary part is 0.
kernel void gaussian(Output field, RandomStream stream, double deviation, int reals, int sites,
                     int first_parity, int4 extents, int4 origin, int4 size) {
    const int site = (int)get_global_id(0);
    if (site >= sites)
        return;
    const int half_volume = extents.x * extents.y * extents.z * extents.w / 2;
    const int4 x = local_point(site % half_volume, first_parity + site / half_volume, extents);
    const Word place = global_site(x + origin, size);
    Site v;
    UNROLL_ON_GPU
    for (int k = 0; k < COMPONENTS; k++) {
        const RandomBlock bits = random_block(stream, place, (Word)own_column() * COMPONENTS + k);
        v.z[k] = scale((real)deviation, normal_pair(bits.w[0], bits.w[1]));
    }
    if (reals % 2)
        v.z[COMPONENTS - 1].im = 0;
    store(field, site, v);
}
