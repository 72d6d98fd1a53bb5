// The two boundary slices of a lattice that is open in time, as host and kernels share them.
#pragma once

// In this rank's local times. On a periodic lattice both are far away.
typedef struct {
    int first, last;
} Edges;

// From the nearer boundary. Quarks live where it is positive.
static inline int edge_distance(Edges edges, int t) {
    return t - edges.first < edges.last - t ? t - edges.first : edges.last - t;
}

// Whether quarks hop along the link from the time t in the direction mu.
static inline int quarks_use_link(Edges edges, int t, int mu) {
    return edge_distance(edges, t) > 0 && edge_distance(edges, t + (mu == 3)) > 0;
}

// Of a spatial loop in the gauge action; all other loops have the weight 1.
static inline double spatial_loop_weight(Edges edges, int t, double cg) {
    return edge_distance(edges, t) == 0 ? cg / 2 : 1;
}
