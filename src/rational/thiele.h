// Rational interpolation of x^power, for 0 < power < 1, by Thiele's continued fraction. For such a
// function all its terms are positive, and zeros and poles alternate on the negative axis.
#pragma once

#include <stdbool.h>

enum { MAX_DEGREE = 48 };

// Given 2 degree + 1 rising nodes, finds the rising numbers with which a multiple of
// prod_k (x + zeros[k]) / (x + poles[k]) interpolates. False if rounding hides any.
bool thiele_interpolate(double power, const long double *nodes, int degree, double *zeros,
                        double *poles);
