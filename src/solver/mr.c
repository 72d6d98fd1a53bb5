// The minimal-residual method. kernels/solver/mr.cl has the formulas.
#include "solver/krylov.h"

static void resume(Krylov *k) {
    VECTOR_STEP(k, "mr_replace", ARG_BUFFER(k->sums.partials), ARG_FIELD(&k->vectors[0]),
                ARG_UPDATED(&k->r));
    krylov_coefficients(k, "mr_resume", 2);
}

static void iterate(Krylov *k) {
    Field *v = &k->vectors[0];
    krylov_apply(k, v, &k->r, PLAIN, FUSED_MINIMISE, &k->r);
    krylov_coefficients(k, "mr_alpha", 8);
    VECTOR_STEP(k, "mr_step", ARG_UPDATED(&k->x), ARG_UPDATED(&k->r), ARG_FIELD(v));
}

const KrylovMethod MINIMAL_RESIDUAL = {"solver/mr.cl",  SYSTEM_PLAIN,     1,
                                       .patience = 500, .resume = resume, .iterate = iterate};
