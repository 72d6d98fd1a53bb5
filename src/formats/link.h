// One link on the host: n by n complex numbers, row by row.
#pragma once

#include <complex.h>

// out = a b, where out is neither.
void link_product(int n, double complex *out, const double complex *a, const double complex *b);
double complex link_trace(int n, const double complex *u);
double complex link_determinant(int n, const double complex *u);

// Re tr(a b^+)
double link_overlap(int n, const double complex *a, const double complex *b);

// The larger of |U U^+ - 1| and |det U - 1|; infinite if an entry is not finite.
double link_distance_from_group(int n, const double complex *u);

// By Gram-Schmidt on the rows, as the device does it.
void link_project(int n, double complex *u);
