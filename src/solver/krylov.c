#include "solver/krylov.h"

#include <sys/param.h>

Krylov krylov_create(const KrylovMethod *method, const Operator *m, const Field *b, int bits) {
    Krylov krylov = {method, m, field_in_precision(b, MAX(bits, 32)), field_in_precision(b, bits),
                     field_in_precision(b, bits)};
    for (int i = 0; i < method->vectors; i++)
        krylov.vectors[i] = field_like(&krylov.r);
    krylov.states = buffer_acquire(b->domain->device, MAX_COLUMNS * sizeof(ColumnState));
    krylov.sums = sums_by_tiles(b);
    return krylov;
}

void krylov_destroy(Krylov *krylov) {
    field_destroy(&krylov->x);
    field_destroy(&krylov->r);
    field_destroy(&krylov->p);
    for (int i = 0; i < MAX_KRYLOV_VECTORS; i++)
        field_destroy(&krylov->vectors[i]);
    buffer_release(krylov->states);
    sums_destroy(&krylov->sums);
}

void krylov_apply(Krylov *krylov, Field *out, const Field *in, Adjoint adjoint, ReductionKind kind,
                  const Field *other) {
    const FusedReduction fused = {
        .kind = kind, .states = krylov->states, .other = other, .sums = &krylov->sums};
    operator_apply_fused(krylov->m, out, in, adjoint, fused);
}

Kernel krylov_kernel(const Krylov *krylov, const char *name) {
    Kernel kernel = layout_kernel(krylov->r.layout, krylov->method->file, name);
    kernel_define(&kernel, "LANES", krylov->r.domain->lanes);
    kernel_define(&kernel, "SITES_PER_PARTIAL", sites_per_partial(&krylov->r));
    return kernel;
}

Range krylov_range(const Krylov *krylov) {
    Range range = field_range(&krylov->r);
    range.items[0] /= krylov->r.domain->lanes;
    return range;
}

void krylov_coefficients(Krylov *krylov, const char *name, int count) {
    const Field *r = &krylov->r;
    const Kernel kernel = krylov_kernel(krylov, name);
    const Partials total = sums_share(&krylov->sums, count);
    LAUNCH(r->domain->device, kernel, summing_range(1, r->layout.columns),
           ARG_BUFFER(krylov->states), ARG_BUFFER(total.buffer), ARG_VALUE(total.groups));
}

void krylov_replace_residual(Krylov *krylov) {
    VECTOR_STEP(krylov, "replace_residual", ARG_UPDATED(&krylov->r), ARG_UPDATED(&krylov->p),
                ARG_FIELD(&krylov->vectors[0]));
}
