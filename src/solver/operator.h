// All that a solver knows of the matrix that it inverts.
#pragma once

#include "field/field.h"

typedef enum { PLAIN, ADJOINT } Adjoint;

typedef struct {
    const void *context;
    // Collective. out = M in or M^+ in, for all columns, in the precision of the two distinct
    // fields.
    void (*apply)(const void *context, Field *out, const Field *in, Adjoint adjoint);
    bool needs_cg; // its spectrum is of a kind on which BiCGStab does badly
} Operator;

static inline void operator_apply(const Operator *m, Field *out, const Field *in, Adjoint adjoint) {
    m->apply(m->context, out, in, adjoint);
}
