// Zolotarev's rational approximation of x^(-1/2), which has the least relative error of its degree:
//   R(x) = scale prod_k (x + zeros[k]) / (x + poles[k]) = scale (1 + sum_k residues[k] / (x +
//   poles[k])).
#pragma once

#include <stdbool.h>

enum { MAX_DEGREE = 48 };

// Poles and zeros are positive, and rise.
typedef struct {
    int degree;
    double scale, error; // the largest |sqrt(x) R(x) - 1| in the range
    double zeros[MAX_DEGREE], poles[MAX_DEGREE], residues[MAX_DEGREE];
    // prod_k (q + i sqrt(poles[k])) / (q + i sqrt(zeros[k])) = 1 + i sum_k roots[k] / (q + i
    // sqrt(zeros[k])), whose squared modulus is scale / R(q^2).
    double roots[MAX_DEGREE];
} Zolotarev;

// Takes the lowest degree that meets the tolerance between `lowest` and `highest`. False if none
// does.
bool zolotarev_fit(Zolotarev *fit, double lowest, double highest, double tolerance);
