// Products of links along the paths of a table, which src/gauge/orbits.h derives.
#pragma once

#include "gauge/path_table.h"
#include "gauge/paths.cl"

typedef global const WeightedPath *restrict Table;

INLINE Step first_step(Path path) {
    return step_of(path_direction(path), path_sign(path));
}

INLINE Matrix path_product(Links links, int4 x, Path path) {
    Matrix u = link_along(links, x, first_step(path));
#pragma unroll 1
    while (path >> STEP_BITS) {
        x = after(x, first_step(path));
        path >>= STEP_BITS;
        u = product(u, link_along(links, x, first_step(path)));
    }
    return u;
}

// For a table with `count` paths in each direction. Those without a step in time get a factor.
INLINE Matrix weighted_path_sum(Links links, int4 x, int mu, Table table, int count, real spatial) {
    Matrix sum = matrix_zero();
#pragma unroll 1
    for (int i = mu * count; i < (mu + 1) * count; i++)
        sum =
            matrix_add_scaled(sum, table[i].weight * (path_is_spatial(table[i].path) ? spatial : 1),
                              path_product(links, x, table[i].path));
    return sum;
}

INLINE Matrix path_sum(Links links, int4 x, int mu, Table table, int count) {
    return weighted_path_sum(links, x, mu, table, count, 1);
}
