#include "fermion/wilson_operator.h"

#include <math.h>

static Fault fault_in_poles(const QuarkSettings *quark) {
    if (!shifts_rise(quark->pole_splits, quark->pole_split_count))
        return (Fault){"pole_splits", "the shifts must rise"};
    if (quark->spectrum[0] > 0 && quark->spectrum[0] >= quark->spectrum[1])
        return (Fault){"spectrum", "must be [lowest, highest]"};
    return (Fault){0};
}

Fault wilson_resolve(QuarkSettings *quark) {
    if (!isnan(quark->mass) && !isnan(quark->kappa))
        return (Fault){"mass", "cannot be given together with kappa, which is 1 / (8 + 2 mass)"};
    if (!isnan(quark->mass))
        quark->kappa = kappa_of_mass(quark->mass);
    quark->mass = NAN;
    if (isnan(quark->kappa))
        return (Fault){"kappa", "kappa is missing (the hopping parameter), or mass in its place"};
    if (quark->clover == CLOVER_EXPONENTIAL && quark->csw == 0)
        return (Fault){"clover", "needs csw, the clover coefficient"};
    if (quark->clover == CLOVER_EXPONENTIAL &&
        fabs(quark->kappa * quark->csw) > MAX_EXPONENTIAL_WEIGHT)
        return (Fault){"csw", "in the exponential form, |kappa csw| must be at most 1"};
    return fault_in_poles(quark);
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
Factor wilson_single_factor(const QuarkSettings *quark, double floor) {
    const double gap = 1 - pow(quark->kappa / (quark->csw != 0 ? 0.14 : 0.16), 2);
    Factor factor = pole_group(quark, 0);
    factor.type = FACTOR_SINGLE;
    factor.typical = (Spectrum){fmax(floor, pow(fmax(gap, 0.01), 2)), 3};
    factor.range = (Spectrum){NAN, NAN};
    if (quark->spectrum[0] > 0)
        factor.range = (Spectrum){quark->spectrum[0], quark->spectrum[1]};
    return factor;
}

// T is traceless, so det exp T is 1.
void wilson_add_last_factors(const QuarkSettings *quark, int power, Factors *factors) {
    const bool is_constant =
        quark->clover == CLOVER_EXPONENTIAL && quark->mu == 0 && quark->epsilon == 0;
    if (quark->csw != 0 && !is_constant)
        factors_add(factors, (Factor){.type = FACTOR_EVEN_SITES, .flavours = power});
    for (int group = 1; group <= quark->pole_split_count; group++)
        factors_add(factors, pole_group(quark, group));
}

Twist wilson_twist(const Dirac *dirac) {
    const double unit = 2 * dirac->quark.kappa, twist = unit * dirac->quark.mu;
    return (Twist){{twist, twist + dirac->shift}, unit};
}

static CloverForm form_of(const Dirac *dirac) {
    const QuarkSettings *quark = &dirac->quark;
    const double unit = 2 * quark->kappa;
    return (CloverForm){
        .weight = quark->kappa * quark->csw,
        .twist = unit * quark->mu,
        .mixing = -unit * quark->epsilon,
        .excess = dirac_gauge(dirac)->domain->lattice.is_open ? unit * (quark->cF - 1) : 0,
        .is_exponential = quark->clover == CLOVER_EXPONENTIAL,
        .is_doublet = quark_is_doublet(quark)};
}

void wilson_create(Dirac *dirac) {
    const CloverForm form = form_of(dirac);
    const Dslash *smeared = recipe_has_thin_clover(&dirac->quark.links) ? NULL : &dirac->dslash;
    if (form.weight != 0 || form.excess != 0)
        dirac->cache = clover_create(dirac_gauge(dirac), smeared, form);
}

void wilson_destroy(Dirac *dirac) {
    clover_destroy(dirac->cache);
}

static SiteMatrix site_term(const Dirac *dirac, int bits, Subset parity) {
    const CloverForm form = form_of(dirac);
    return (SiteMatrix){.scalar = !dirac->cache,
                        .twist = form.twist,
                        .blocks = dirac->cache ? clover_blocks(dirac->cache, bits, parity) : NULL,
                        .mixing = form.mixing,
                        .mixed_twist = parity == ODD ? dirac->shift : 0};
}

// Without a clover term, A^-1 = (2 - A) / this.
static double denominator(CloverForm form) {
    return 1 + form.twist * form.twist - form.mixing * form.mixing;
}

static SiteMatrix even_inverse(const Dirac *dirac, int bits) {
    const CloverForm form = form_of(dirac);
    const double below = denominator(form);
    if (!dirac->cache)
        return (SiteMatrix){
            .scalar = 1 / below, .twist = -form.twist / below, .mixing = -form.mixing / below};
    const Field *blocks = clover_even_inverse(dirac->cache, bits);
    return form.is_doublet
               ? (SiteMatrix){.twist = -form.twist, .blocks = blocks, .mixing = -form.mixing}
               : (SiteMatrix){.blocks = blocks};
}

void wilson_prepare(const Dirac *dirac, int bits) {
    even_inverse(dirac, bits);
    site_term(dirac, bits, ODD);
}

// A here - kappa H there
void wilson_apply_rows(const Dirac *dirac, Field *out, const Field *here, const Field *there,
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
void wilson_reconstruct(const Dirac *dirac, Field *even, const Field *odd, const Field *source,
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
void wilson_schur_source(const Dirac *dirac, Field *source, const Spinor *b, Field *scratch) {
    site_matrix_apply(even_inverse(dirac, 64), dirac_gauge(dirac)->colours, scratch,
                      &b->parity[EVEN]);
    const Hop hop = {.factor = dirac->quark.kappa, .in = scratch, .diagonal = &b->parity[ODD]};
    dslash_apply(&dirac->dslash, source, hop, PLAIN);
}

// dD = dC - kappa dH
void wilson_add_force(DiracForce *sum, double factor, const Spinor *y, const Spinor *x) {
    const Dirac *dirac = sum->dirac;
    dirac_force_add_hop(sum, -dirac->quark.kappa * factor, y, x);
    if (dirac->quark.csw != 0)
        clover_add_bilinear_weights(dirac->cache, dirac_force_weights(sum), factor, y, x);
}

EvenDeterminant wilson_even_determinant(const Dirac *dirac) {
    if (dirac->cache)
        return clover_even_determinant(dirac->cache);
    const Gauge *gauge = dirac_gauge(dirac);
    const double rows =
        (double)gauge->domain->lattice.volume / 2 * dirac->kind->spins * gauge->colours;
    return (EvenDeterminant){rows / 2 * log(denominator(form_of(dirac)))};
}

void wilson_add_determinant_force(DiracForce *sum, double factor) {
    clover_add_determinant_weights(sum->dirac->cache, dirac_force_weights(sum), factor);
}
