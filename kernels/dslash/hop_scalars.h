// What host and kernels share about a hop, out = factor H in + diagonal.
#pragma once

// What the site matrix multiplies.
typedef enum { SITE_NOWHERE, SITE_ON_DIAGONAL, SITE_ON_RESULT } SitePlace;

typedef struct {
    double factor;
    double multiple, twist; // the site matrix is multiple + i twist gamma5 + blocks
    int parity;             // of `out`
    int adjoint;            // 1, or -1 for the adjoints of H and the site matrix
} HopScalars;
