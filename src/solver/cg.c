// Conjugate gradients on M M^+. kernels/solver/cg.cl has the formulas.
#include "solver/krylov.h"

static void resume(Krylov *k) {
    VECTOR_STEP(k, "cg_norm", ARG_SUMS(k), ARG_FIELD(&k->r));
    krylov_judge(k, "cg_beta", 1, 0);
}

static void iterate(Krylov *k) {
    Field *p = &k->vectors[0], *halfway = &k->vectors[1], *ap = &k->vectors[2];
    VECTOR_STEP(k, "cg_direction", ARG_FIELD(p), ARG_FIELD(&k->r));
    operator_apply(k->m, halfway, p, ADJOINT);
    VECTOR_STEP(k, "cg_norm", ARG_SUMS(k), ARG_FIELD(halfway));
    krylov_coefficients(k, "cg_alpha", 1);
    if (k->shifts)
        shifts_iterate(k->shifts, k->states, &k->r);
    operator_apply(k->m, ap, halfway, PLAIN);
    VECTOR_STEP(k, "cg_step", ARG_SUMS(k), ARG_FIELD(&k->x), ARG_FIELD(&k->r), ARG_FIELD(p),
                ARG_FIELD(ap));
    krylov_judge(k, "cg_beta", 1, 1);
}

const KrylovMethod CG = {"solver/cg.cl", .vectors = 3, .normal = true, .resume = resume,
                         .iterate = iterate};
