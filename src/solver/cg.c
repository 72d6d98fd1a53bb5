// Conjugate gradients (Hestenes and Stiefel, J. Res. Nat. Bur. Stand. 49 (1952) 409).
// kernels/solver/cg.cl has the formulas.
#include "solver/krylov.h"

static void resume(Krylov *k) {
    VECTOR_STEP(k, "cg_compare", ARG_BUFFER(k->sums.partials), ARG_FIELD(&k->vectors[0]),
                ARG_FIELD(&k->r), ARG_FIELD(&k->p));
    krylov_coefficients(k, "cg_resume", 4);
    krylov_replace_residual(k);
}

static void step(Krylov *k) {
    krylov_coefficients(k, "cg_beta", 2);
    VECTOR_STEP(k, "cg_step", ARG_UPDATED(&k->x), ARG_UPDATED(&k->p), ARG_FIELD(&k->r));
}

static void iterate(Krylov *k) {
    const bool adjoint_first = k->method->system == SYSTEM_NORMAL;
    Field *halfway = &k->vectors[0];
    krylov_apply(k, halfway, &k->p, adjoint_first ? ADJOINT : PLAIN, FUSED_NORM, NULL);
    krylov_coefficients(k, "cg_alpha", 1);
    if (k->shifts)
        shifts_iterate(k->shifts, k->states, &k->r);
    krylov_apply(k, &k->r, halfway, adjoint_first ? PLAIN : ADJOINT, FUSED_DESCEND, NULL);
    step(k);
}

static void iterate_on_positive(Krylov *k) {
    Field *image = &k->vectors[0];
    krylov_apply(k, image, &k->p, PLAIN, FUSED_OVERLAP, &k->p);
    krylov_coefficients(k, "cg_alpha_of_overlap", 2);
    if (k->shifts)
        shifts_iterate(k->shifts, k->states, &k->r);
    VECTOR_STEP(k, "cg_descend", ARG_BUFFER(k->sums.partials), ARG_UPDATED(&k->r),
                ARG_FIELD(image));
    step(k);
}

const KrylovMethod CG = {"solver/cg.cl", SYSTEM_NORMAL, 1, .resume = resume, .iterate = iterate};

const KrylovMethod CG_LEAST_SQUARES = {"solver/cg.cl", SYSTEM_LEAST_SQUARES, 1, .resume = resume,
                                       .iterate = iterate};

const KrylovMethod CG_POSITIVE = {"solver/cg.cl", SYSTEM_PLAIN, 1, .resume = resume,
                                  .iterate = iterate_on_positive};
