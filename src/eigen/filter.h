// Private to src/eigen: Chebyshev polynomials of the positive operator A, which is Q or its square.
#pragma once

#include "eigen/eigenpairs.h"

// The search for some eigenpairs.
typedef struct {
    const EigenProblem *problem;
    const EigenSettings *settings;
    double top; // an upper bound on A
    int iterations, random_vectors;
} EigenSearch;

// T_degree((top + cut - 2 A) / (top - cut)), which lies within 1 on [cut, top] and rises steeply
// below. With an odd degree, a mode beyond `top` cannot pose as a low one.
typedef struct {
    int degree;
    double cut, top;
} Filter;

// The filter of this degree that has risen to about cosh(rise) at the eigenvalue `at`.
Filter filter_rising(int degree, double rise, double at, double top);

// The eigenvalue below the cut at which it has this value; the cut for a value below 1.
double filter_preimage(Filter filter, double value);

// Collective. Fails with STATUS_PAUSED, or with STATUS_NUMERICAL once the iterations are used up.
bool filter_apply(EigenSearch *search, Filter filter, Spinor *out, const Spinor *in, Error *error);
