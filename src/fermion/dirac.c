#include "fermion/dirac.h"

#include "fermion/kind.h"

Dirac dirac_create(Hopping *hopping, const QuarkSettings *quark) {
    Dirac dirac = {.kind = quark_kind(quark),
                   .quark = *quark,
                   .dslash = dslash_create(quark_kind(quark)->hop, hopping, &quark->links)};
    if (dirac.kind->create)
        dirac.kind->create(&dirac);
    return dirac;
}

void dirac_destroy(Dirac *dirac) {
    if (dirac->cache)
        dirac->kind->destroy(dirac);
}

Field dirac_field(const Dirac *dirac, Subset parity, int columns) {
    const Gauge *gauge = dirac_gauge(dirac);
    return field_create(gauge->domain, parity,
                        (Layout){64, columns, dirac->kind->spins * gauge->colours});
}

Spinor dirac_spinor(const Dirac *dirac, int columns) {
    return (Spinor){{dirac_field(dirac, EVEN, columns), dirac_field(dirac, ODD, columns)}};
}

Dirac dirac_shifted(const Dirac *dirac, double shift) {
    Dirac shifted = *dirac;
    shifted.shift += shift;
    return shifted;
}

Dirac dirac_rescaled(const Dirac *dirac) {
    Dirac rescaled = *dirac;
    rescaled.is_rescaled = true;
    return rescaled;
}

void dirac_prepare(const Dirac *dirac, int bits) {
    dslash_prepare(&dirac->dslash, bits);
    if (dirac->cache && dirac->kind->prepare)
        dirac->kind->prepare(dirac, bits);
}

void dirac_apply(const Dirac *dirac, Spinor *out, const Spinor *in, Adjoint adjoint) {
    for (Subset here = EVEN; here <= ODD; here++)
        dirac->kind->apply_rows(dirac, &out->parity[here], &in->parity[here],
                                &in->parity[other_parity(here)], adjoint, (FusedReduction){0});
}

void dirac_recur(const Dirac *dirac, Spinor *out, const Spinor *in, Adjoint adjoint,
                 Recurrence step) {
    for (Subset here = EVEN; here <= ODD; here++) {
        const FusedReduction fused = {FUSED_RECUR, .other = &step.other->parity[here],
                                      .relaxation = step.weight + step.keep * I};
        dirac->kind->apply_rows(dirac, &out->parity[here], &in->parity[here],
                                &in->parity[other_parity(here)], adjoint, fused);
    }
}

void dirac_complete_even(const Dirac *dirac, Field *even, const Field *odd, Adjoint adjoint,
                         const Field *source) {
    dirac->kind->reconstruct(dirac, even, odd, source, adjoint, (FusedReduction){0});
}

// M in is the odd part of D psi, where psi is `in` with the even part that D maps to zero there.
static bool apply_schur_fused(const void *context, Field *out, const Field *in, Adjoint adjoint,
                              FusedReduction fused) {
    const Dirac *dirac = context;
    Field even = field_on_other_parity(in);
    dirac->kind->reconstruct(dirac, &even, in, NULL, adjoint,
                             (FusedReduction){.states = fused.states});
    dirac->kind->apply_rows(dirac, out, in, &even, adjoint, fused);
    field_destroy(&even);
    return true;
}

static void apply_schur(const void *context, Field *out, const Field *in, Adjoint adjoint) {
    apply_schur_fused(context, out, in, adjoint, (FusedReduction){0});
}

Operator dirac_schur(const Dirac *dirac) {
    const QuarkKind *kind = dirac->kind;
    const bool is_twisted = kind->twist && kind->twist(dirac).of[ODD] != 0;
    return (Operator){.context = dirac,
                      .apply = apply_schur,
                      .apply_fused = kind->can_fuse ? apply_schur_fused : NULL,
                      .needs_cg = is_twisted || kind->needs_cg,
                      .is_positive = kind->is_positive};
}

void dirac_schur_source(const Dirac *dirac, Field *source, const Spinor *b, Field *scratch) {
    dirac->kind->schur_source(dirac, source, b, scratch);
}
