// Group elements from all rows but the last. This holds only for SU(3).
#pragma once

#include "common/colour.cl"

#if COLOURS != 3
#error "the group functions are written for SU(3)"
#endif

enum { COMPRESSED_COMPONENTS = 6 }; // complex numbers that determine a link

// Component k of the cross product of the first two rows.
INLINE Complex cross_of_rows(Matrix u, int k) {
    const int i = (k + 1) % 3, j = (k + 2) % 3;
    return add_product(times(AT(u, 0, i), AT(u, 1, j)), negated(AT(u, 0, j)), AT(u, 1, i));
}

// Rebuilds a group element from its first COMPRESSED_COMPONENTS entries.
INLINE Matrix decompressed(Matrix u) {
    UNROLL
    for (int k = 0; k < 3; k++)
        AT(u, 2, k) = conjugate(cross_of_rows(u, k));
    return u;
}
