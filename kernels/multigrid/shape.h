// What host and kernels share about the multigrid.
#pragma once

enum {
    SLICES = 8, // work-items that share a cell of a product
    // The stencil's points `dir` are the signed directions +x, -x, +y, and so on, and then the
    // site.
    ON_SITE = 8,
    STENCIL_POINTS = 9,
    DENSE_ITEMS = 256, // of a work-group that factorises a matrix
};
