// Private to src/solver: the iterations of a Krylov method, in one precision. They only queue
// kernels; src/solver/reliable.c decides when to look at the result.
#pragma once

#include "solver/operator.h"
#include "solver/shifts.h"

enum { MAX_KRYLOV_VECTORS = 3 };

typedef enum {
    SYSTEM_PLAIN,         // M x = b
    SYSTEM_NORMAL,        // M M^+ x = b
    SYSTEM_LEAST_SQUARES, // M x = b, by iterating on M^+ M x = M^+ b
} System;

typedef struct Krylov Krylov;

typedef struct {
    const char *file; // of its kernels
    System system;
    int vectors;
    int patience; // iterations without a new lowest residual that count as stagnation; 0 for any
    void (*resume)(Krylov *krylov); // takes the true r from vectors[0], keeping the direction
    void (*iterate)(Krylov *krylov);
} KrylovMethod;

struct Krylov {
    const KrylovMethod *method;
    const Operator *m;
    Field x, r, p; // the correction to the solution, the residual and the direction
    Field vectors[MAX_KRYLOV_VECTORS];
    Buffer *states; // a ColumnState for each column
    Sums sums;
    const Shifts *shifts; // may be NULL
};

extern const KrylovMethod CG, CG_LEAST_SQUARES, CG_POSITIVE, BICGSTAB, MINIMAL_RESIDUAL;

// For right-hand sides like b, with vectors of this precision.
Krylov krylov_create(const KrylovMethod *method, const Operator *m, const Field *b, int bits);
void krylov_destroy(Krylov *krylov);

// Queues the operator, with a fused reduction.
void krylov_apply(Krylov *krylov, Field *out, const Field *in, Adjoint adjoint, ReductionKind kind,
                  const Field *other);

// Queues a vector kernel, whose arguments are the states, the number of sites, and these.
#define VECTOR_STEP(krylov, name, ...)                                                 \
    do {                                                                               \
        const Kernel kernel_ = krylov_kernel(krylov, name);                            \
        LAUNCH((krylov)->r.domain->device, kernel_, krylov_range(krylov),              \
               ARG_BUFFER((krylov)->states), ARG_INT((krylov)->r.sites), __VA_ARGS__); \
    } while (0)

Kernel krylov_kernel(const Krylov *krylov, const char *name);
Range krylov_range(const Krylov *krylov);

// Queues a kernel that turns the last `count` sums into coefficients.
void krylov_coefficients(Krylov *krylov, const char *name, int count);

// Ends a method's `resume`.
void krylov_replace_residual(Krylov *krylov);
