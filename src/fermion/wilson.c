// Wilson quarks, with a twisted mass (Frezzotti et al., hep-lat/0101001) and a clover term
// (Sheikholeslami and Wohlert, Nucl. Phys. B259 (1985) 572): D = A - kappa H. The site term is
// A = C + 2 i kappa mu gamma5, where C is the clover term or 1. A shift adds to the twist on the
// odd sites. The cache is the clover term, or NULL.
#include <math.h>

#include "fermion/kind.h"

static bool rise(const double *shifts, int count) {
    for (int i = 1; i < count; i++)
        if (shifts[i] <= shifts[i - 1])
            return false;
    return true;
}

static Fault resolve(QuarkSettings *quark) {
    if (!isnan(quark->mass))
        return (Fault){"mass", "is only for action = \"staggered\"; a Wilson quark has kappa"};
    if (isnan(quark->kappa))
        return (Fault){"kappa", "kappa is missing (the hopping parameter)"};
    if (quark->flavours % 2 && quark->mu != 0)
        return (Fault){"mu",
                       "needs an even number of flavours: one twisted-mass flavour has a complex "
                       "determinant, which only a partner with -mu makes real"};
    if (quark->flavours == 1 && quark->hasenbusch_count)
        return (Fault){"hasenbusch", "splits pairs of flavours, and this quark has only one"};
    if (!rise(quark->hasenbusch, quark->hasenbusch_count))
        return (Fault){"hasenbusch", "the shifts must rise"};
    if (quark->pole_split_count && quark->flavours % 2 == 0)
        return (Fault){"pole_splits", "is only for an odd number of flavours"};
    if (!rise(quark->pole_splits, quark->pole_split_count))
        return (Fault){"pole_splits", "the shifts must rise"};
    if (quark->spectrum[0] > 0 && quark->flavours % 2 == 0)
        return (Fault){"spectrum", "is only for an odd number of flavours"};
    if (quark->spectrum[0] > 0 && quark->spectrum[0] >= quark->spectrum[1])
        return (Fault){"spectrum", "must be [lowest, highest]"};
    return (Fault){0};
}

static const char *lacks(const QuarkSettings *quark, Feature feature) {
    return feature == FEATURE_BARYONS && quark->mu != 0
               ? "has a twisted mass, whose baryons would need the twist angle"
               : NULL;
}

// The poles between two splits, of which the first is number `group` - 1.
static Factor pole_group(const QuarkSettings *quark, int group) {
    return (Factor){.type = FACTOR_POLES,
                    .shift = group ? quark->pole_splits[group - 1] : 0,
                    .next_shift =
                        group < quark->pole_split_count ? quark->pole_splits[group] : INFINITY,
                    .unit = 2 * quark->kappa};
}

// The degree of an approximation grows only with the logarithm of its range, so a typical critical
// kappa serves the forecast.
static Factor single_flavour(const QuarkSettings *quark) {
    const double gap = 1 - pow(quark->kappa / (quark->csw != 0 ? 0.14 : 0.16), 2);
    Factor factor = pole_group(quark, 0);
    factor.type = FACTOR_SINGLE;
    factor.typical = (Spectrum){pow(fmax(gap, 0.01), 2), 3};
    factor.range = (Spectrum){NAN, NAN};
    if (quark->spectrum[0] > 0)
        factor.range = (Spectrum){quark->spectrum[0], quark->spectrum[1]};
    return factor;
}

// For each pair of flavours, its ratios from the lightest up and the determinant that is left. Then
// an odd flavour, the even sites of a clover term, and the odd flavour's further groups of poles.
static void factorise(const QuarkSettings *quark, Factors *factors) {
    const double unit = copysign(2 * quark->kappa, quark->mu); // a shift adds to the twisted mass
    for (int pair = 0; pair < quark->flavours / 2; pair++) {
        double shift = 0;
        for (int i = 0; i < quark->hasenbusch_count; shift = quark->hasenbusch[i++])
            factors_add(factors, (Factor){.type = FACTOR_RATIO,
                                          .shift = shift,
                                          .next_shift = quark->hasenbusch[i],
                                          .unit = unit});
        factors_add(factors, (Factor){.type = FACTOR_PAIR, .shift = shift, .unit = unit});
    }
    if (quark->flavours % 2)
        factors_add(factors, single_flavour(quark));
    if (quark->csw != 0)
        factors_add(factors, (Factor){.type = FACTOR_EVEN_SITES, .flavours = quark->flavours});
    for (int group = 1; group <= quark->pole_split_count; group++)
        factors_add(factors, pole_group(quark, group));
}

static Twist twist_of(const Dirac *dirac) {
    const double unit = 2 * dirac->quark.kappa, twist = unit * dirac->quark.mu;
    return (Twist){{twist, twist + dirac->shift}, unit};
}

static void create(Dirac *dirac) {
    const QuarkSettings *quark = &dirac->quark;
    dirac->dslash.kind = &WILSON_HOP;
    if (quark->csw != 0)
        dirac->cache =
            clover_create(dirac_gauge(dirac), quark->kappa * quark->csw, twist_of(dirac).of[EVEN]);
}

static void destroy(Dirac *dirac) {
    clover_destroy(dirac->cache);
}

static SiteMatrix site_term(const Dirac *dirac, int bits, Subset parity) {
    const double twist = twist_of(dirac).of[parity];
    if (dirac->cache)
        return (SiteMatrix){.twist = twist, .blocks = clover_blocks(dirac->cache, bits, parity)};
    return (SiteMatrix){.scalar = 1, .twist = twist};
}

static SiteMatrix even_inverse(const Dirac *dirac, int bits) {
    if (dirac->cache)
        return (SiteMatrix){.blocks = clover_even_inverse(dirac->cache, bits)};
    const double twist = twist_of(dirac).of[EVEN], norm2 = 1 + twist * twist;
    return (SiteMatrix){.scalar = 1 / norm2, .twist = -twist / norm2};
}

static void prepare(const Dirac *dirac, int bits) {
    even_inverse(dirac, bits);
    site_term(dirac, bits, ODD);
}

// A here - kappa H there
static void apply_rows(const Dirac *dirac, Field *out, const Field *here, const Field *there,
                       Adjoint adjoint, FusedReduction fused) {
    const Hop hop = {.factor = -dirac->quark.kappa,
                     .in = there,
                     .diagonal = here,
                     .place = SITE_ON_DIAGONAL,
                     .site = site_term(dirac, here->layout.bits, here->subset),
                     .fused = fused};
    dslash_apply(&dirac->dslash, out, hop, adjoint);
}

// A^-1 (source + kappa H odd)
static void reconstruct(const Dirac *dirac, Field *even, const Field *odd, const Field *source,
                        Adjoint adjoint, FusedReduction fused) {
    const Hop hop = {.factor = dirac->quark.kappa,
                     .in = odd,
                     .diagonal = source,
                     .place = SITE_ON_RESULT,
                     .site = even_inverse(dirac, odd->layout.bits),
                     .fused = fused};
    dslash_apply(&dirac->dslash, even, hop, adjoint);
}

// b_o + kappa H A^-1 b_e
static void schur_source(const Dirac *dirac, Field *source, const Spinor *b, Field *scratch) {
    site_matrix_apply(even_inverse(dirac, 64), scratch, &b->parity[EVEN]);
    const Hop hop = {.factor = dirac->quark.kappa, .in = scratch, .diagonal = &b->parity[ODD]};
    dslash_apply(&dirac->dslash, source, hop, PLAIN);
}

// dD = dC - kappa dH
static void add_force(DiracForce *sum, double factor, const Spinor *y, const Spinor *x) {
    const Dirac *dirac = sum->dirac;
    dslash_add_force(&dirac->dslash, sum->force, -dirac->quark.kappa * factor, y, x);
    if (dirac->cache)
        clover_add_bilinear_weights(dirac->cache, dirac_force_weights(sum), factor, y, x);
}

static EvenDeterminant even_determinant(const Dirac *dirac) {
    return clover_even_determinant(dirac->cache);
}

static void add_determinant_force(DiracForce *sum, double factor) {
    clover_add_determinant_weights(sum->dirac->cache, dirac_force_weights(sum), factor);
}

static void apply_direction(const Dirac *dirac, Field *out, const Field *in, HopDirection term,
                            Adjoint adjoint) {
    term.factor *= -dirac->quark.kappa;
    dslash_apply_direction(&dirac->dslash, out, in, term, adjoint);
}

static bool is_lighter(const QuarkSettings *a, const QuarkSettings *b) {
    return a->kappa > b->kappa || (a->kappa == b->kappa && fabs(a->mu) < fabs(b->mu));
}

static double hop_ratio(const QuarkSettings *a, const QuarkSettings *b) {
    return a->csw == b->csw ? a->kappa / b->kappa : 0;
}

const QuarkKind WILSON_QUARK = {
    .title = "Wilson quarks",
    .spins = 4,
    .can_fuse = true,
    .couplings = (const Coupling[]){{"kappa"}, {"mu", .has_either_sign = true}, {"csw"}, {0}},
    // It has `mass` only to refuse it with advice.
    .other_keys = (const char *const[]){"hasenbusch", "spectrum", "pole_splits", "mass", NULL},
    .resolve = resolve,
    .lacks = lacks,
    .factorise = factorise,
    .create = create,
    .destroy = destroy,
    .prepare = prepare,
    .apply_rows = apply_rows,
    .reconstruct = reconstruct,
    .schur_source = schur_source,
    .add_force = add_force,
    .even_determinant = even_determinant,
    .add_determinant_force = add_determinant_force,
    .apply_direction = apply_direction,
    .twist = twist_of,
    .is_lighter = is_lighter,
    .hop_ratio = hop_ratio,
};
