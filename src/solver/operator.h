// All that a solver knows of the matrix that it inverts.
#pragma once

#include "field/sums.h"
#include "solver/state.h"

typedef enum { PLAIN, ADJOINT } Adjoint;

static inline int adjoint_sign(Adjoint adjoint) {
    return adjoint == ADJOINT ? -1 : 1;
}

// Two adjoints cancel.
static inline Adjoint adjoint_product(Adjoint a, Adjoint b) {
    return a == b ? PLAIN : ADJOINT;
}

// The sums that a solver needs next of the operator's result; kernels/solver/state.h lists the
// kinds. Columns that have stopped keep their `out`. A zeroed one asks for nothing.
typedef struct {
    ReductionKind kind;
    const Buffer *states; // a ColumnState for each column
    const Field *other;
    const Sums *sums; // from sums_by_tiles
    float _Complex relaxation;
} FusedReduction;

#define ARG_FUSED(fused)                                                          \
    ARG_INT((fused).kind), ARG_BUFFER((fused).states), ARG_IF_ANY((fused).other), \
        ARG_BUFFER((fused).sums ? (fused).sums->partials : NULL), ARG_VALUE((fused).relaxation)

typedef struct {
    const void *context;
    // Collective. out = M in or M^+ in, for all columns, in the precision of the two distinct
    // fields.
    void (*apply)(const void *context, Field *out, const Field *in, Adjoint adjoint);
    // May be NULL. The same with the reduction done by its last kernel, which saves a pass over the
    // vectors. For a kind that it cannot fuse, it does nothing and returns false.
    bool (*apply_fused)(const void *context, Field *out, const Field *in, Adjoint adjoint,
                        FusedReduction fused);
    bool needs_cg;    // its spectrum is of a kind on which BiCGStab does badly
    bool is_positive; // it is Hermitian and positive, so CG need not square it
} Operator;

static inline void operator_apply(const Operator *m, Field *out, const Field *in, Adjoint adjoint) {
    m->apply(m->context, out, in, adjoint);
}

// Collective. Applies it with a reduction, which gets a kernel of its own if M does not fuse it.
void operator_apply_fused(const Operator *m, Field *out, const Field *in, Adjoint adjoint,
                          FusedReduction fused);

// Collective. out = M M^+ in, and halfway = M^+ in.
void operator_apply_normal(const Operator *m, Field *out, Field *halfway, const Field *in);

// Collective. b^+ A^-1 b from a rough solution y of A y = b, where A is a positive M, or else M
// M^+. As 2 Re b^+ y - y^+ A y, it falls short by r^+ A^-1 r, which is of second order in the
// residual r.
double operator_inverse_form(const Operator *m, const Field *b, const Field *y);

// M^+ as an operator. It refers to `m`, which must outlive it.
Operator operator_adjoint(const Operator *m);
