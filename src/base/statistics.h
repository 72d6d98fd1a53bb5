// The mean of a Markov chain's values.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    double mean, error;
    double tau; // the integrated autocorrelation time, which is 1/2 for independent values
} Estimate;

// Sums the autocorrelation up to the first window of at least 6 tau (Madras and Sokal, J. Stat.
// Phys. 50 (1988) 109). The mean is NaN without values, and the rest unless two of them differ.
Estimate estimate_mean(const double *values, size_t count);

enum { LEAST_FOR_DRIFT = 20 };

// How far the values are from being stationary, in standard deviations: the larger of their slope,
// and of their first tenth against their second half (Geweke, Bayesian Statistics 4 (1992) 169).
// NaN if they are too few to tell.
double estimate_drift(const double *values, size_t count);

// Whether a chain had not settled after its first `start` of `count` values. Until the later ones
// can show that, it goes by whether the last ones before them all moved one way.
bool estimate_is_unsettled(const double *values, size_t start, size_t count);
