#include "hmc/zolotarev.h"

#include <math.h>

enum { MEANS = 12 }; // of the arithmetic-geometric mean, which converges quadratically

// Jacobi's cn^2 / sn^2 at `fraction` of the quarter period, for the modulus sqrt(1 - epsilon), by
// descending Landen transformations.
static long double cotangent2(long double fraction, long double epsilon) {
    if (fraction > 0.5L) // where cn is small, its reflection has more digits
        return epsilon / cotangent2(1 - fraction, epsilon);
    long double ratios[MEANS], a = 1, b = sqrtl(epsilon);
    for (int n = 0; n < MEANS; n++) {
        ratios[n] = (a - b) / (a + b);
        const long double mean = (a + b) / 2;
        b = sqrtl(a * b);
        a = mean;
    }
    long double angle = ldexpl(fraction * acosl(0), MEANS);
    for (int n = MEANS - 1; n >= 0; n--)
        angle = (angle + asinl(ratios[n] * sinl(angle))) / 2;
    return powl(tanl(angle), -2);
}

// sqrt(x) R(x) / scale
static long double unscaled(const Zolotarev *fit, long double x) {
    long double value = sqrtl(x);
    for (int k = 0; k < fit->degree; k++)
        value *= (x + fit->zeros[k]) / (x + fit->poles[k]);
    return value;
}

// The residue of prod_j (x + above[j]) / (x + below[j]) at x = -below[k], for their `power`s.
static double residue(const double *above, const double *below, int degree, int k,
                      long double power) {
    const long double x = -powl(below[k], power);
    long double value = 1;
    for (int j = 0; j < degree; j++)
        value *= (x + powl(above[j], power)) / (j == k ? 1 : x + powl(below[j], power));
    return (double)value;
}

static Zolotarev of_degree(int degree, double lowest, double highest) {
    Zolotarev fit = {degree};
    const long double period = 2 * degree + 1, epsilon = (long double)lowest / highest;
    for (int k = 0; k < degree; k++) {
        fit.poles[k] = (double)(highest * cotangent2((2 * (degree - k)) / period, epsilon));
        fit.zeros[k] = (double)(highest * cotangent2((2 * (degree - k) - 1) / period, epsilon));
    }
    // The error alternates between its extremes, and has opposite ones at the two ends.
    const long double low = unscaled(&fit, lowest), high = unscaled(&fit, highest);
    fit.scale = (double)(2 / (low + high));
    fit.error = (double)(fabsl(high - low) / (low + high));
    return fit;
}

bool zolotarev_fit(Zolotarev *fit, double lowest, double highest, double tolerance) {
    int degree = 1;
    do
        *fit = of_degree(degree, lowest, highest);
    while (!(fit->error <= tolerance) && ++degree <= MAX_DEGREE);
    for (int k = 0; k < fit->degree; k++) {
        fit->residues[k] = residue(fit->zeros, fit->poles, fit->degree, k, 1);
        fit->roots[k] = residue(fit->poles, fit->zeros, fit->degree, k, 0.5L);
    }
    return fit->error <= tolerance;
}
