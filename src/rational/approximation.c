#include "rational/approximation.h"

#include <math.h>
#include <string.h>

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

// value R(x) / scale
static long double unscaled(const RationalApprox *fit, long double x, long double value) {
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

// Given the extremes of R / scale over the power.
static void centre(RationalApprox *fit, long double low, long double high) {
    fit->scale = (double)(2 / (low + high));
    fit->error = (double)(fabsl(high - low) / (low + high));
}

static RationalApprox of_degree(int degree, double lowest, double highest) {
    RationalApprox fit = {degree, .constant = 1};
    const long double period = 2 * degree + 1, epsilon = (long double)lowest / highest;
    for (int k = 0; k < degree; k++) {
        fit.poles[k] = (double)(highest * cotangent2((2 * (degree - k)) / period, epsilon));
        fit.zeros[k] = (double)(highest * cotangent2((2 * (degree - k) - 1) / period, epsilon));
    }
    // The error alternates between its extremes, and has opposite ones at the two ends.
    centre(&fit, unscaled(&fit, lowest, sqrtl(lowest)), unscaled(&fit, highest, sqrtl(highest)));
    return fit;
}

static void expand_in_fractions(RationalApprox *fit) {
    for (int k = 0; k < fit->degree; k++) {
        fit->residues[k] = residue(fit->zeros, fit->poles, fit->degree, k, 1);
        fit->roots[k] = residue(fit->poles, fit->zeros, fit->degree, k, 0.5L);
    }
}

RationalApprox rational_part(const RationalApprox *whole, double lowest, double highest) {
    RationalApprox part = {.scale = lowest == 0 ? whole->scale : 1, .constant = 1};
    for (int k = 0; k < whole->degree; k++) {
        if (whole->poles[k] < lowest || whole->poles[k] >= highest)
            continue;
        part.zeros[part.degree] = whole->zeros[k];
        part.poles[part.degree++] = whole->poles[k];
    }
    expand_in_fractions(&part);
    return part;
}

RationalApprox rational_reciprocal(const RationalApprox *r) {
    RationalApprox reciprocal = {r->degree, 1 / r->scale, .constant = 1};
    memcpy(reciprocal.zeros, r->poles, sizeof r->poles);
    memcpy(reciprocal.poles, r->zeros, sizeof r->zeros);
    expand_in_fractions(&reciprocal);
    return reciprocal;
}

bool rational_fit_inverse_root(RationalApprox *fit, double lowest, double highest,
                               double tolerance) {
    int degree = 1;
    do
        *fit = of_degree(degree, lowest, highest);
    while (!(fit->error <= tolerance) && ++degree <= MAX_DEGREE);
    expand_in_fractions(fit);
    return fit->error <= tolerance;
}

// highest dn^2, which runs through the range as `fraction` goes from 0 to 1. Zolotarev's error
// oscillates evenly in that.
static long double point_in_range(long double fraction, double lowest, double highest) {
    if (fraction == 0 || fraction == 1)
        return fraction == 0 ? lowest : highest;
    const long double c = cotangent2(1 - fraction, (long double)lowest / highest);
    return (highest * c + lowest) / (c + 1);
}

static RationalApprox power_of_degree(double power, int degree, double lowest, double highest) {
    RationalApprox fit = {degree, .error = INFINITY, .constant = 1};
    const int count = 2 * degree + 1, samples = 16 * count;
    long double nodes[2 * MAX_DEGREE + 1], low = INFINITY, high = 0;
    for (int i = 0; i < count; i++)
        nodes[i] = point_in_range((i + 0.5L) / count, lowest, highest);
    if (!thiele_interpolate(fabs(power), nodes, degree, power > 0 ? fit.zeros : fit.poles,
                            power > 0 ? fit.poles : fit.zeros))
        return fit;
    for (int i = 0; i <= samples; i++) {
        const long double x = point_in_range((long double)i / samples, lowest, highest);
        const long double ratio = unscaled(&fit, x, powl(x, -power));
        low = fminl(low, ratio);
        high = fmaxl(high, ratio);
    }
    centre(&fit, low, high);
    return fit;
}

bool rational_fit_power(RationalApprox *fit, double power, double lowest, double highest,
                        double tolerance) {
    if (power == -1) {
        *fit = (RationalApprox){1, .scale = 1, .residues = {1}};
        return true;
    }
    // The square root is the hardest power, but only by a small factor.
    rational_fit_inverse_root(fit, lowest, highest, 10 * tolerance);
    int degree = fit->degree;
    do
        *fit = power_of_degree(power, degree, lowest, highest);
    while (!(fit->error <= tolerance) && ++degree <= MAX_DEGREE);
    for (int k = 0; k < fit->degree; k++)
        fit->residues[k] = residue(fit->zeros, fit->poles, fit->degree, k, 1);
    return fit->error <= tolerance;
}

RationalApprox rational_shifted(const RationalApprox *r, double a) {
    RationalApprox shifted = *r;
    for (int k = 0; k < r->degree; k++) {
        shifted.zeros[k] += a;
        shifted.poles[k] += a;
    }
    return shifted;
}

// (x + a) / (x + b) + c = (1 + c) (x + a + (b - a) c / (1 + c)) / (x + b). The residues come from
// the offsets from a, which keep more digits. Without a constant, R has its zero at infinity.
RationalApprox rational_of_ratio(const RationalApprox *r, double a, double b) {
    RationalApprox own = {r->degree, r->scale, r->error, .constant = 1};
    for (int k = 0; k < r->degree; k++) {
        const double zero = r->zeros[k], pole = r->poles[k];
        own.scale *= (r->constant != 0 ? 1 + zero : 1) / (1 + pole);
        own.zeros[k] = (b - a) * (r->constant != 0 ? zero / (1 + zero) : 1);
        own.poles[k] = (b - a) * pole / (1 + pole);
    }
    for (int k = 0; k < r->degree; k++)
        own.residues[k] = residue(own.zeros, own.poles, own.degree, k, 1);
    return rational_shifted(&own, a);
}
