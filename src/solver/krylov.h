// Private to src/solver: the iterations of a Krylov method, in one precision. They only queue
// kernels; src/solver/reliable.c decides when to look at the result.
#pragma once

#include "field/sums.h"
#include "solver/operator.h"
#include "solver/shifts.h"

enum { MAX_KRYLOV_VECTORS = 4 };

typedef struct {
    const Operator *m;
    const char *file; // of the method's kernels
    Field x, r;       // the correction to the solution, and the residual
    Field vectors[MAX_KRYLOV_VECTORS];
    Buffer *states; // a ColumnState for each column
    Sums sums;
    const Shifts *shifts; // may be NULL
} Krylov;

typedef struct {
    const char *file;
    int vectors;
    bool normal;  // it solves M M^+ x = b, not M x = b
    int patience; // iterations without a new lowest residual that count as stagnation; 0 for any
    void (*resume)(Krylov *krylov); // takes up a new r, keeping the search directions
    void (*iterate)(Krylov *krylov);
} KrylovMethod;

extern const KrylovMethod CG, BICGSTAB;

// Queues a vector kernel, whose arguments are the states, the number of sites, and these.
#define VECTOR_STEP(krylov, name, ...)                                                    \
    do {                                                                                  \
        const Field *r_ = &(krylov)->r;                                                   \
        const Kernel kernel_ = layout_kernel(r_->layout, (krylov)->file, name);           \
        LAUNCH(r_->domain->device, kernel_, summing_range(r_->sites, r_->layout.columns), \
               ARG_BUFFER((krylov)->states), ARG_INT(r_->sites), __VA_ARGS__);            \
    } while (0)

#define ARG_SUMS(krylov) ARG_BUFFER((krylov)->sums.partials)

// Queues a kernel that turns the last `count` sums into coefficients.
void krylov_coefficients(Krylov *krylov, const char *name, int count);

// The same for the kernel that judges the residual, after 0 or 1 iterations.
void krylov_judge(Krylov *krylov, const char *name, int count, int iterations_done);
