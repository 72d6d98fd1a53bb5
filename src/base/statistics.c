#include "base/statistics.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/memory.h"

// A window beyond MOST_LAG would take long, so then the values are binned.
enum { WINDOW_IN_TAU = 6, MOST_LAG = 400, BIN = 16 };

// In standard deviations. A settled chain exceeds each less than once in a few hundred times.
static const double MOST_PERSISTENCE = 2.7, MOST_SCATTER = 5;

static double mean_of(const double *values, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return sum / (double)count;
}

static double autocovariance(const double *values, size_t count, double mean, size_t lag) {
    double sum = 0;
    for (size_t i = lag; i < count; i++)
        sum += (values[i] - mean) * (values[i - lag] - mean);
    return sum / (double)count;
}

static double error_from_bins(const double *values, size_t count) {
    double *bins = allocate(count / BIN, sizeof *bins);
    for (size_t i = 0; i < count / BIN; i++)
        bins[i] = mean_of(values + i * BIN, BIN);
    const double error = estimate_mean(bins, count / BIN).error;
    free(bins);
    return error;
}

Estimate estimate_mean(const double *values, size_t count) {
    const double mean = mean_of(values, count);
    size_t alike = 1;
    while (alike < count && values[alike] == values[0])
        alike++;
    const double variance = autocovariance(values, count, mean, 0);
    if (alike >= count || !(variance > 0))
        return (Estimate){mean, NAN, NAN};
    // In a short chain the sum falls back to 0, since the mean is estimated. Its peak is safer.
    double tau = 0.5, peak = 0.5;
    size_t lag = 1;
    for (; lag <= count / 4 && (double)lag <= WINDOW_IN_TAU * tau; lag++) {
        if (lag > MOST_LAG) {
            const double error = error_from_bins(values, count);
            return (Estimate){mean, error, error * error * (double)count / (2 * variance)};
        }
        tau += autocovariance(values, count, mean, lag) / variance;
        peak = fmax(peak, tau);
    }
    tau = lag > count / 4 ? peak : fmax(tau, 0.5);
    return (Estimate){mean, sqrt(2 * tau * variance / (double)(count - 1)), tau};
}

// The slope's error is that of the residuals' mean, over the spread of the positions.
static double slope_in_errors(const double *values, size_t count) {
    const double middle = (double)(count - 1) / 2, mean = mean_of(values, count);
    const double spread2 = ((double)count * (double)count - 1) / 12;
    double slope = 0, *residuals = allocate(count, sizeof *residuals);
    for (size_t i = 0; i < count; i++)
        slope += ((double)i - middle) * (values[i] - mean) / (spread2 * (double)count);
    for (size_t i = 0; i < count; i++)
        residuals[i] = values[i] - slope * ((double)i - middle);
    const double error = estimate_mean(residuals, count).error / sqrt(spread2);
    free(residuals);
    return slope == 0 ? 0 : isnan(error) ? INFINITY : fabs(slope) / error;
}

double estimate_drift(const double *values, size_t count) {
    if (count < LEAST_FOR_DRIFT || isnan(estimate_mean(values, count).error))
        return NAN;
    const Estimate late = estimate_mean(values + count / 2, count - count / 2);
    const double early = mean_of(values, count / 10);
    return fmax(slope_in_errors(values, count),
                fabs(early - late.mean) / (late.error * sqrt(1 + 5)));
}

// The sum of the steps, over that of a random walk of such steps. It is at most sqrt(count).
static double persistence(const double *values, size_t steps) {
    double squares = 0;
    for (size_t i = 0; i < steps; i++)
        squares += pow(values[i + 1] - values[i], 2);
    return fabs(values[steps] - values[0]) / sqrt(squares);
}

bool estimate_is_unsettled(const double *values, size_t start, size_t count) {
    const size_t late = (count - start) / 2, steps = MIN(start / 2, LEAST_FOR_DRIFT);
    if (!start || late < LEAST_FOR_DRIFT)
        return steps && persistence(values + start - 1 - steps, steps) > MOST_PERSISTENCE;
    const double *settled = values + count - late, mean = mean_of(settled, late);
    const Estimate estimate = estimate_mean(settled, late);
    const double variance = autocovariance(settled, late, mean, 0) + pow(estimate.error, 2);
    return fabs(values[start - 1] - mean) > MOST_SCATTER * sqrt(variance);
}
