// What host and kernels share about the multigrid.
#pragma once

enum {
    SLICES = 8,  // work-items that share a cell of a product
    OWN_WAY = 8, // after the ways +x, -x, +y, and so on, to a site's neighbours
    WAYS = 9,
    DENSE_ITEMS = 256, // of a work-group that factorises a matrix
};
