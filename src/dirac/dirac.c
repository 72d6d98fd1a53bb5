#include "dirac/dirac.h"

Dirac dirac_create(Hopping *hopping, const QuarkSettings *quark) {
    if (is_staggered(quark))
        return (Dirac){hopping, NULL,        -0.5, .scalar = {quark->mass, quark->mass},
                       true,    quark->links};
    const double twist = 2 * quark->kappa * quark->mu;
    Dirac dirac = {hopping, NULL, quark->kappa, {twist, twist}, {1, 1}};
    if (quark->csw != 0)
        dirac.clover = clover_create(hopping_gauge(hopping), quark->kappa * quark->csw, twist);
    return dirac;
}

void dirac_destroy(Dirac *dirac) {
    clover_destroy(dirac->clover);
}

Field dirac_field(const Dirac *dirac, Subset parity, int columns) {
    const Gauge *gauge = hopping_gauge(dirac->hopping);
    return dirac->is_staggered
               ? field_create(gauge->domain, parity, (Layout){64, columns, gauge->colours})
               : spinor_field(gauge, parity, columns);
}

Spinor dirac_spinor(const Dirac *dirac, int columns) {
    return (Spinor){{dirac_field(dirac, EVEN, columns), dirac_field(dirac, ODD, columns)}};
}

Dirac dirac_shifted(const Dirac *dirac, double shift) {
    Dirac shifted = *dirac;
    (dirac->is_staggered ? shifted.scalar : shifted.twist)[ODD] += shift;
    return shifted;
}

// A, on the sites and in the precision of a field.
static SiteMatrix site_term(const Dirac *dirac, const Field *psi) {
    const double twist = dirac->twist[psi->subset];
    if (dirac->clover)
        return (SiteMatrix){0, twist, clover_blocks(dirac->clover, psi->layout.bits, psi->subset)};
    return (SiteMatrix){dirac->scalar[psi->subset], twist};
}

static SiteMatrix even_inverse(const Dirac *dirac, int bits) {
    const double scalar = dirac->scalar[EVEN], twist = dirac->twist[EVEN];
    const double norm2 = scalar * scalar + twist * twist;
    if (dirac->clover)
        return (SiteMatrix){.blocks = clover_even_inverse(dirac->clover, bits)};
    return (SiteMatrix){scalar / norm2, -twist / norm2};
}

void dirac_prepare(const Dirac *dirac, int bits) {
    hopping_prepare(dirac->hopping, staggered_links(dirac), bits);
    even_inverse(dirac, bits);
    if (dirac->clover)
        clover_blocks(dirac->clover, bits, ODD);
}

// A here - kappa H there
static Hop rows(const Dirac *dirac, const Field *here, const Field *there) {
    return (Hop){-dirac->kappa,
                 there,
                 here,
                 SITE_ON_DIAGONAL,
                 site_term(dirac, here),
                 .staggered = staggered_links(dirac)};
}

// A^-1 (source + kappa H odd)
static Hop even_part(const Dirac *dirac, const Field *odd, const Field *source) {
    return (Hop){dirac->kappa,
                 odd,
                 source,
                 SITE_ON_RESULT,
                 even_inverse(dirac, odd->layout.bits),
                 .staggered = staggered_links(dirac)};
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
    return (Operator){dirac, apply_schur, .needs_cg = dirac->twist[ODD] != 0 || dirac->is_staggered,
                      .is_positive = dirac->is_staggered};
}

void dirac_schur_source(const Dirac *dirac, Field *source, const Spinor *b, Field *scratch) {
    site_matrix_apply(even_inverse(dirac, 64), scratch, &b->parity[EVEN]);
    const Hop hop = {dirac->kappa, scratch, &b->parity[ODD], .staggered = staggered_links(dirac)};
    hopping_apply(dirac->hopping, source, hop, PLAIN);
}
