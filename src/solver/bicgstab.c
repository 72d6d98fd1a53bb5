// BiCGStab. kernels/solver/bicgstab.cl has the formulas.
#include "solver/krylov.h"

enum { SHADOW, P, V, T, VECTOR_COUNT };

static void resume(Krylov *k) {
    VECTOR_STEP(k, "bicgstab_resume", ARG_SUMS(k), ARG_FIELD(&k->vectors[SHADOW]),
                ARG_FIELD(&k->r));
    krylov_judge(k, "bicgstab_beta", 3, 0);
}

static void iterate(Krylov *k) {
    Field *shadow = &k->vectors[SHADOW], *p = &k->vectors[P], *v = &k->vectors[V];
    Field *t = &k->vectors[T], *r = &k->r;
    VECTOR_STEP(k, "bicgstab_direction", ARG_FIELD(p), ARG_FIELD(r), ARG_FIELD(v));
    operator_apply(k->m, v, p, PLAIN);
    VECTOR_STEP(k, "bicgstab_overlap", ARG_SUMS(k), ARG_FIELD(shadow), ARG_FIELD(v));
    krylov_coefficients(k, "bicgstab_alpha", 4);
    VECTOR_STEP(k, "bicgstab_half_step", ARG_FIELD(r), ARG_FIELD(v));
    operator_apply(k->m, t, r, PLAIN);
    VECTOR_STEP(k, "bicgstab_overlap", ARG_SUMS(k), ARG_FIELD(t), ARG_FIELD(r));
    krylov_coefficients(k, "bicgstab_omega", 4);
    VECTOR_STEP(k, "bicgstab_step", ARG_SUMS(k), ARG_FIELD(&k->x), ARG_FIELD(r), ARG_FIELD(p),
                ARG_FIELD(t), ARG_FIELD(shadow));
    krylov_judge(k, "bicgstab_beta", 3, 1);
}

const KrylovMethod BICGSTAB = {"solver/bicgstab.cl", .vectors = VECTOR_COUNT, .patience = 500,
                               .resume = resume, .iterate = iterate};
