// What host and kernels share about the clover term of src/dslash/clover.h.
#pragma once

#include "common/edges.h"

typedef struct {
    double weight, excess;
    Edges edges;
    int slice_sites; // of one parity
    int order;       // of the exponential's series
} CloverScalars;

static inline int holds_quarks(CloverScalars s, int site) {
    return edge_distance(s.edges, site / s.slice_sites) > 0;
}

// The factor c.
static inline double boundary_factor(CloverScalars s, int site) {
    return edge_distance(s.edges, site / s.slice_sites) == 1 ? 1 + s.excess : 1;
}
