// What host and kernels share about the multigrid.
#pragma once

enum {
    SLICES = 8, // work-items that share a cell of a product
    // The stencil's points `dir` are the signed directions +x, -x, +y, and so on, and then the
    // site.
    ON_SITE = 8,
    STENCIL_POINTS = 9,
    DENSE_SIDE = 16, // a work-group that factorises or multiplies matrices is its square
    DENSE_ITEMS = DENSE_SIDE * DENSE_SIDE,
    PROLONG_ITEMS = 96,
};
