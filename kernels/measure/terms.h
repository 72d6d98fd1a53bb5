// Every correlator is a sum of terms, which the host derives. The kernels do only the colour sums.
#pragma once

enum {
    DENSITIES = 24, // columns of the field that holds correlators site by site
    BARYONS = 4,    // of one table: two, each in both parities
    BLOCKS = 16,    // of a propagator with spin
};

// A block is the colour matrix of a propagator with the number 4 source spin + sink spin.
// A meson's term has two blocks and one weight; a baryon term has three, and a weight in each
// baryon. Its last block is that of the other flavour if its number is BLOCKS higher.
typedef struct {
    double weights[BARYONS][2];
    int blocks[4];
} WickTerm;

// What multiplies a propagator at each end, as [flavour][chirality][real or imaginary].
typedef struct {
    double sink[2][2][2], source[2][2][2];
} FlavourFactors;
