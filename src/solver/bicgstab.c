// BiCGStab (van der Vorst, SIAM J. Sci. Stat. Comput. 13 (1992) 631).
// kernels/solver/bicgstab.cl has the formulas.
#include "solver/krylov.h"

enum { T, V, SHADOW, VECTOR_COUNT };

static void resume(Krylov *k) {
    VECTOR_STEP(k, "bicgstab_compare", ARG_BUFFER(k->sums.partials), ARG_FIELD(&k->vectors[0]),
                ARG_FIELD(&k->r), ARG_FIELD(&k->vectors[SHADOW]));
    krylov_coefficients(k, "bicgstab_resume", 4);
    krylov_replace_residual(k);
}

static void iterate(Krylov *k) {
    Field *shadow = &k->vectors[SHADOW], *v = &k->vectors[V], *t = &k->vectors[T];
    krylov_apply(k, v, &k->p, PLAIN, FUSED_OVERLAP, shadow);
    krylov_coefficients(k, "bicgstab_alpha", 2);
    VECTOR_STEP(k, "bicgstab_half_step", ARG_UPDATED(&k->r), ARG_FIELD(v));
    krylov_apply(k, t, &k->r, PLAIN, FUSED_MINIMISE, shadow);
    krylov_coefficients(k, "bicgstab_beta", 8);
    VECTOR_STEP(k, "bicgstab_step", ARG_UPDATED(&k->x), ARG_UPDATED(&k->r), ARG_UPDATED(&k->p),
                ARG_FIELD(t), ARG_FIELD(v));
}

const KrylovMethod BICGSTAB = {"solver/bicgstab.cl", SYSTEM_PLAIN,     VECTOR_COUNT,
                               .patience = 500,      .resume = resume, .iterate = iterate};
