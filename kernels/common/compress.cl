// Group elements from fewer numbers: SU(2) and SU(3) leave out their last row.
#pragma once

#include "common/colour.cl"
#include "common/storage.h"

enum { COMPRESSED_COMPONENTS = LINK_ROWS(COLOURS) * COLOURS };

#if COLOURS == 3
// Component k of the cross product of the first two rows.
INLINE Complex cross_of_rows(Matrix u, int k) {
    const int i = (k + 1) % 3, j = (k + 2) % 3;
    return add_product(times(AT(u, 0, i), AT(u, 1, j)), negated(AT(u, 0, j)), AT(u, 1, i));
}
#endif

// Rebuilds a group element from its first COMPRESSED_COMPONENTS entries.
INLINE Matrix decompressed(Matrix u) {
#if COLOURS == 2
    AT(u, 1, 0) = negated(conjugate(AT(u, 0, 1)));
    AT(u, 1, 1) = conjugate(AT(u, 0, 0));
#elif COLOURS == 3
    UNROLL
    for (int k = 0; k < 3; k++)
        AT(u, 2, k) = conjugate(cross_of_rows(u, k));
#endif
    return u;
}
