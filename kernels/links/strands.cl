// Staples whose three sides come from different fields.
#pragma once

#include "common/sweep.cl"
#include "gauge/paths.cl"

// Matrices that sit on the links of one direction: a column of a field like the gauge field.
typedef struct {
    global const void *owned, *ghosts;
    int column;
} Strand;

INLINE Strand strand_of(global const void *owned, global const void *ghosts, int column) {
    const Strand strand = {owned, ghosts, column};
    return strand;
}

INLINE Matrix strand_at(Strand strand, int4 x) {
    return load_link(is_ghost(x) ? strand.ghosts : strand.owned, index_near_block(x),
                     strand.column);
}

// The three directions other than mu, for i = 0, 1 and 2, and cyclically beyond.
INLINE int across(int mu, int i) {
    return (mu + 1 + i % 3) % 4;
}

// Adds the two staples from x to x + mu that leave the link along +nu and -nu.
INLINE Matrix add_staples(Matrix sum, real weight, Strand first, Strand middle, Strand last, int4 x,
                          int mu, int nu) {
#pragma unroll 1
    for (int below = 0; below < 2; below++) {
        const int4 corner = x - below * unit(nu);
        Matrix side = strand_at(first, corner);
        if (below)
            side = dagger(side);
        const Matrix two =
            product(matrix_scale(weight, side), strand_at(middle, x + (1 - 2 * below) * unit(nu)));
        side = strand_at(last, corner + unit(mu));
        if (!below)
            side = dagger(side);
        sum = matrix_add_product(sum, two, side);
    }
    return sum;
}
