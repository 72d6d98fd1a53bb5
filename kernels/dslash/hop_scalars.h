// What host and kernels share about a hop, out = factor H in + diagonal.
#pragma once

// What the site matrix multiplies.
typedef enum { SITE_NOWHERE, SITE_ON_DIAGONAL, SITE_ON_RESULT } SitePlace;

// multiple + i twist gamma5 tau3 + (mixing + i mixed_twist gamma5) tau1. Only a doublet has the
// last two, and for one flavour tau3 is 1.
typedef struct {
    double multiple, twist, mixing, mixed_twist;
} SiteScalars;

typedef struct {
    double factor;
    SiteScalars site;
    int parity;  // of `out`
    int adjoint; // 1, or -1 for the adjoints of H and the site matrix
} HopScalars;
