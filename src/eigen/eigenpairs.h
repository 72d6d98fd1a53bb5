// The eigenvalues nearest zero of a Hermitian operator Q, and their vectors.
#pragma once

#include "eigen/vectors.h"
#include "solver/solver.h"

// Collective. For two distinct vectors of one precision.
typedef void VectorMap(const void *context, Spinor *out, const Spinor *in);

// weight times a product, plus `keep` times another vector
typedef struct {
    float weight, keep;
    const Spinor *other;
} Recurrence;

// Collective. Such a sum, where the product is of `in` with a matrix or its adjoint. `out` is
// neither input.
typedef void VectorStep(const void *context, Spinor *out, const Spinor *in, Adjoint adjoint,
                        Recurrence recurrence);

typedef struct {
    VectorSpace space;
    const void *context;
    VectorMap *apply;         // Q
    VectorStep *apply_factor; // a D with Q^2 = D^+ D; NULL if Q has no negative eigenvalues
} EigenProblem;

typedef struct {
    int count;
    double tolerance; // on |Q v - lambda v| for each unit vector v
    SolverPrecision precision;
    int max_iterations; // products with Q^2, or with a Q that has no negative eigenvalues
} EigenSettings;

typedef struct {
    int count;
    double *values;  // by rising size
    Spinor *vectors; // orthonormal, in 64 bit
    double residual; // the largest
    double norm;     // an upper bound on the size of all eigenvalues of Q
    int iterations;
} Eigenpairs;

// The space must have at least this dimension.
int eigenpairs_least_dimension(int count);

// Collective. Degenerate eigenvalues are counted as often as they occur. The result is to be
// destroyed even after a failure, which has STATUS_NUMERICAL or STATUS_PAUSED. A rehearsal gives
// zeros.
bool eigenpairs_find(Eigenpairs *found, const EigenProblem *problem, const EigenSettings *settings,
                     Error *error);

// Accepts a zeroed one.
void eigenpairs_destroy(Eigenpairs *pairs);
