// AMD's and Intel's compilers move all loads of a long kernel to its start, and then spill what
// they have loaded. For them a hop therefore goes in stages, whose addresses seem to depend on
// the results of the stage before. The loads within a stage still overlap.
#pragma once

#include "common/complex.cl"

// Just `index`, but a compiler cannot know that, nor have it before the numbers. No launch has an
// offset. There must be no lanes.
INLINE int after(int index, const Complex *z, int count) {
    int bits = 0;
    UNROLL
    for (int k = 0; k < count; k++)
#if BITS == 64
        bits |= as_int2(z[k].re).x | as_int2(z[k].im).x;
#else
        bits |= as_int(z[k].re) | as_int(z[k].im);
#endif
    return index + (bits & (int)get_global_offset(0));
}
