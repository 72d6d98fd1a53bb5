// What host and kernels share about a linear combination of vectors.
#pragma once

#include "common/storage.h"

enum { COMBINED_AT_ONCE = 8 };

// As [column][vector][real or imaginary]. An argument needs no transfer that the host waits for.
typedef struct {
    float of[MAX_COLUMNS][1 + COMBINED_AT_ONCE][2];
} Weights;
