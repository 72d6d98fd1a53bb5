// Rational approximations of powers of x:
//   R(x) = scale prod_k (x + zeros[k]) / (x + poles[k])
//        = scale (constant + sum_k residues[k] / (x + poles[k])).
#pragma once

#include "rational/thiele.h"

// Poles and zeros are not negative, and rise.
typedef struct {
    int degree;
    double scale, error; // the largest relative one in the range
    double constant, zeros[MAX_DEGREE], poles[MAX_DEGREE], residues[MAX_DEGREE];
    // Not from rational_fit_power: prod_k (q + i sqrt(poles[k])) / (q + i sqrt(zeros[k])) =
    // 1 + i sum_k roots[k] / (q + i sqrt(zeros[k])), whose squared modulus is scale / R(q^2).
    double roots[MAX_DEGREE];
} RationalApprox;

// Zolotarev's approximation of x^(-1/2), which has the least error of its degree (see van den Eshof
// et al., hep-lat/0202025). It takes the
// lowest degree that meets the tolerance between `lowest` and `highest`. False if none does.
bool rational_fit_inverse_root(RationalApprox *fit, double lowest, double highest,
                               double tolerance);

// The same for x^power, with -1 <= power < 1 and not 0, by interpolating where Zolotarev's is
// exact. That is close to the least error. For a power of -1 it is the single pole at 0.
bool rational_fit_power(RationalApprox *fit, double power, double lowest, double highest,
                        double tolerance);

// The product of the factors whose poles lie from `lowest` up to just below `highest`. It has the
// scale only if `lowest` is 0, so that adjoining parts multiply to the whole. Its degree may be 0.
RationalApprox rational_part(const RationalApprox *whole, double lowest, double highest);

// 1 / R
RationalApprox rational_reciprocal(const RationalApprox *r);

// For an R from rational_fit_power: R(x + a), and R((x + a) / (x + b)) with a < b.
RationalApprox rational_shifted(const RationalApprox *r, double a);
RationalApprox rational_of_ratio(const RationalApprox *r, double a, double b);
