// The mean of a Markov chain's values.
#pragma once

#include <stddef.h>

typedef struct {
    double mean, error;
    double tau; // the integrated autocorrelation time, which is 1/2 for independent values
} Estimate;

// Sums the autocorrelation up to the first window of at least 6 tau (Madras and Sokal).
// The mean is NaN without values, and the rest with fewer than two.
Estimate estimate_mean(const double *values, size_t count);
