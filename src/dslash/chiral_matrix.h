// A real matrix for each chirality, which mixes the columns of a quark field. All that domain-wall
// quarks do along their fifth dimension is of this kind.
#pragma once

#include "dslash/spinor.h"
#include "solver/operator.h"

// plus P+ + minus P-, with P+- = (1 +- gamma5) / 2
typedef struct {
    double plus, minus;
} ChiralNumber;

typedef struct {
    int rows, columns;
    Buffer *entries;
} ChiralMatrix;

// The entries come row by row.
ChiralMatrix chiral_matrix_create(Device *device, int rows, int columns,
                                  const ChiralNumber *entries);
void chiral_matrix_destroy(ChiralMatrix *m);

// Collective. out = m in + added, or the same with the transpose of a square m. The places in a
// fifth dimension count as columns. `added` may be NULL, and `out` is neither input.
void chiral_matrix_apply(const ChiralMatrix *m, Field *out, const Field *in, const Field *added,
                         Adjoint adjoint);

// Collective. The same for a single number, and spinors of one column.
void chiral_multiply(Spinor *out, ChiralNumber factor, const Spinor *in, const Spinor *added);
