#include "base/statistics.h"

#include <math.h>

enum { WINDOW_IN_TAU = 6 };

static double autocovariance(const double *values, size_t count, double mean, size_t lag) {
    double sum = 0;
    for (size_t i = lag; i < count; i++)
        sum += (values[i] - mean) * (values[i - lag] - mean);
    return sum / (double)count;
}

Estimate estimate_mean(const double *values, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    const double mean = sum / (double)count;
    if (count < 2)
        return (Estimate){mean, NAN, NAN};
    const double variance = autocovariance(values, count, mean, 0);
    // In a short chain the sum falls back to 0, since the mean is estimated. Its peak is safer.
    double tau = 0.5, peak = 0.5;
    size_t lag = 1;
    for (; variance > 0 && lag <= count / 4 && (double)lag <= WINDOW_IN_TAU * tau; lag++) {
        tau += autocovariance(values, count, mean, lag) / variance;
        peak = fmax(peak, tau);
    }
    tau = lag > count / 4 ? peak : fmax(tau, 0.5);
    return (Estimate){mean, sqrt(2 * tau * variance / (double)(count - 1)), tau};
}
