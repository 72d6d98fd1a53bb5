// The coefficients of a fat link, as host and kernels share them: of the link itself, of the paths
// of three, five and seven links, and of Lepage's.
#pragma once

typedef struct {
    double one, three, five, seven, lepage;
} FatWeights;
