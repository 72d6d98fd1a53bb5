// Conjugate gradients (Hestenes and Stiefel, J. Res. Nat. Bur. Stand. 49 (1952) 409).
// kernels/solver/cg.cl has the formulas.
#include "solver/krylov.h"

// Up to so many sites and columns on a rank, launches take longer than the work in them. Up to the
// second, a second global sum takes longer than the pass over a vector that would avoid it.
enum { MOST_SITES_FOR_FEW_LAUNCHES = 1 << 13, MOST_SITES_FOR_ONE_SUM = 1 << 20 };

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

static void iterate_in_few_launches(Krylov *k) {
    Field *halfway = &k->vectors[0], image = field_like(halfway);
    krylov_apply(k, halfway, &k->p, ADJOINT, FUSED_NONE, NULL);
    krylov_apply(k, &image, halfway, PLAIN, FUSED_CONJUGATE, &k->r);
    const Partials total = sums_share(&k->sums, 4);
    Buffer *next = buffer_acquire(image.domain->device, MAX_COLUMNS * sizeof(ColumnState));
    VECTOR_STEP(k, "cg_advance", ARG_BUFFER(next), ARG_BUFFER(total.buffer),
                ARG_VALUE(total.groups), ARG_UPDATED(&k->x), ARG_UPDATED(&k->r), ARG_UPDATED(&k->p),
                ARG_FIELD(&image));
    buffer_release(k->states);
    k->states = next;
    field_destroy(&image);
}

static bool is_limited_by_latency(const Field *r) {
    const bool is_split_on_gpus =
        lattice_is_split(&r->domain->lattice) && device_info(r->domain->device)->is_gpu;
    return (int64_t)r->sites * r->layout.columns <=
           (is_split_on_gpus ? MOST_SITES_FOR_ONE_SUM : MOST_SITES_FOR_FEW_LAUNCHES);
}

// Least squares keeps the usual way, whose |r| is exact enough to show that M is singular.
static void iterate(Krylov *k) {
    const bool adjoint_first = k->method->system == SYSTEM_NORMAL;
    if (adjoint_first && !k->shifts && is_limited_by_latency(&k->r)) {
        iterate_in_few_launches(k);
        return;
    }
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
