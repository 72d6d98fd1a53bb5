// Every correlator is a sum of terms, which the host derives. The kernels do only the colour sums.
#pragma once

enum {
    DENSITIES = 24, // columns of the field that holds correlators site by site
    BARYONS = 4,    // the nucleon and the Delta, each in both parities
};

// A block is the colour matrix of a propagator with the number 4 source spin + sink spin.
// A meson's term has two blocks and one weight; a baryon term has three, and a weight in each
// baryon.
typedef struct {
    double weights[BARYONS][2];
    int blocks[4];
} WickTerm;
