// All that a solver knows of the matrix that it inverts.
#pragma once

#include "field/sums.h"
#include "solver/state.h"

typedef enum { PLAIN, ADJOINT } Adjoint;

static inline int adjoint_sign(Adjoint adjoint) {
    return adjoint == ADJOINT ? -1 : 1;
}

// What a solver asks of the operator's kernels: all pass over the columns that have stopped, and
// the last also does the work of kernels/solver/finish.cl. A zeroed Finish asks for nothing.
typedef struct {
    FinishKind kind;
    const Buffer *states; // a ColumnState for each column
    const Field *other;
    const Sums *sums; // by granules
    float _Complex relaxation;
} Finish;

#define ARG_FINISH(finish)                                          \
    ARG_INT((finish).kind), ARG_BUFFER((finish).states),            \
        ARG_BUFFER((finish).other ? (finish).other->buffer : NULL), \
        ARG_BUFFER((finish).sums ? (finish).sums->partials : NULL), ARG_VALUE((finish).relaxation)

typedef struct {
    const void *context;
    // Collective. out = M in or M^+ in, for all columns, in the precision of the two distinct
    // fields.
    void (*apply)(const void *context, Field *out, const Field *in, Adjoint adjoint, Finish finish);
    bool needs_cg;    // its spectrum is of a kind on which BiCGStab does badly
    bool is_positive; // it is Hermitian and positive, so CG need not square it
} Operator;

static inline void operator_apply(const Operator *m, Field *out, const Field *in, Adjoint adjoint) {
    m->apply(m->context, out, in, adjoint, (Finish){0});
}
