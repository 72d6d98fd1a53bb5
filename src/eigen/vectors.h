// Linear algebra on the vectors of an eigensolver. Each is a Spinor of one column in 64 or 32 bit,
// whose even part may be absent. Those of one call have one precision. All calls are collective.
#pragma once

#include "dslash/spinor.h"

typedef struct {
    Domain *domain;
    int components; // in each site
    bool is_odd;    // it has only the odd sites
} VectorSpace;

// Its dimension, without the boundaries of an open lattice.
double vector_space_dimension(const int size[4], bool is_open, int components, bool is_odd);

// Their content is undefined.
Spinor vector_create(VectorSpace space, int bits);
Spinor *vectors_create(VectorSpace space, int bits, int count);

// Accepts NULL, and vectors that are zeroed.
void vectors_destroy(Spinor *vectors, int count);

// In the precision of y.
void vector_copy(Spinor *y, const Spinor *x);

// It depends on the index, and not on the process grid.
void vector_set_random(Spinor *y, int index);

double vector_norm(const Spinor *x);

// overlaps[k] = basis[k]^+ w
void vectors_overlaps(const Spinor *basis, int count, const Spinor *w, double complex *overlaps);

// y = keep y + sum_k weights[k] basis[k]. If `keep` is 0, y need not be initialised.
void vectors_combine(Spinor *y, double keep, const Spinor *basis, int count,
                     const double complex *weights);

// Makes w a unit vector that is orthogonal to an orthonormal basis. Gives the norm of what was left
// of it, and adds the parts that were removed to `overlaps`, which may be NULL. If nothing was
// left, w is zero.
double vectors_orthonormalise(const Spinor *basis, int count, Spinor *w, double complex *overlaps);

// Replaces the first `kept` by combinations of all, with a column of weights for each.
void vectors_rotate(Spinor *basis, int count, const double complex *weights, int kept);
