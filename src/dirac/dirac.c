#include "dirac/dirac.h"

Dirac dirac_create(Hopping *hopping, const QuarkSettings *quark) {
    const double twist = 2 * quark->kappa * quark->mu;
    Dirac dirac = {hopping, NULL, quark->kappa, {twist, twist}};
    if (quark->csw != 0)
        dirac.clover = clover_create(hopping_gauge(hopping), quark->kappa * quark->csw, twist);
    return dirac;
}

void dirac_destroy(Dirac *dirac) {
    clover_destroy(dirac->clover);
}

Dirac dirac_shifted(const Dirac *dirac, double shift) {
    Dirac shifted = *dirac;
    shifted.twist[ODD] += shift;
    return shifted;
}

// A, on the sites and in the precision of a field.
static SiteMatrix site_term(const Dirac *dirac, const Field *psi) {
    const double twist = dirac->twist[psi->subset];
    if (dirac->clover)
        return (SiteMatrix){0, twist, clover_blocks(dirac->clover, psi->layout.bits, psi->subset)};
    return (SiteMatrix){1, twist};
}

static SiteMatrix even_inverse(const Dirac *dirac, int bits) {
    const double twist = dirac->twist[EVEN];
    if (dirac->clover)
        return (SiteMatrix){.blocks = clover_even_inverse(dirac->clover, bits)};
    return (SiteMatrix){1 / (1 + twist * twist), -twist / (1 + twist * twist)};
}

void dirac_prepare(const Dirac *dirac, int bits) {
    hopping_prepare(dirac->hopping, bits);
    even_inverse(dirac, bits);
    if (dirac->clover)
        clover_blocks(dirac->clover, bits, ODD);
}

// A here - kappa H there
static Hop rows(const Dirac *dirac, const Field *here, const Field *there) {
    return (Hop){-dirac->kappa, there, here, SITE_ON_DIAGONAL, site_term(dirac, here)};
}

// A^-1 (source + kappa H odd)
static Hop even_part(const Dirac *dirac, const Field *odd, const Field *source) {
    return (Hop){dirac->kappa, odd, source, SITE_ON_RESULT, even_inverse(dirac, odd->layout.bits)};
}

void dirac_apply(const Dirac *dirac, Spinor *out, const Spinor *in, Adjoint adjoint) {
    for (Subset here = EVEN; here <= ODD; here++)
        hopping_apply(dirac->hopping, &out->parity[here],
                      rows(dirac, &in->parity[here], &in->parity[other_parity(here)]), adjoint);
}

void dirac_complete_even(const Dirac *dirac, Field *even, const Field *odd, Adjoint adjoint,
                         const Field *source) {
    hopping_apply(dirac->hopping, even, even_part(dirac, odd, source), adjoint);
}

static void apply_schur(const void *context, Field *out, const Field *in, Adjoint adjoint,
                        Finish finish) {
    const Dirac *dirac = context;
    Field even = field_on_other_parity(in);
    Hop there = even_part(dirac, in, NULL), back = rows(dirac, in, &even);
    there.finish.states = finish.states;
    back.finish = finish;
    hopping_apply(dirac->hopping, &even, there, adjoint);
    hopping_apply(dirac->hopping, out, back, adjoint);
    field_destroy(&even);
}

Operator dirac_schur(const Dirac *dirac) {
    return (Operator){dirac, apply_schur, .needs_cg = dirac->twist[ODD] != 0};
}

void dirac_schur_source(const Dirac *dirac, Field *source, const Spinor *b, Field *scratch) {
    site_matrix_apply(even_inverse(dirac, 64), scratch, &b->parity[EVEN]);
    hopping_apply(dirac->hopping, source, (Hop){dirac->kappa, scratch, &b->parity[ODD]}, PLAIN);
}
