// Wilson quarks, with a twisted mass (Frezzotti et al., hep-lat/0101001) and a clover term
// (Sheikholeslami and Wohlert, Nucl. Phys. B259 (1985) 572).
#include <math.h>

#include "fermion/wilson_operator.h"

static Fault fault_in_pairs(const QuarkSettings *quark) {
    if (quark->flavours == 1 && quark->hasenbusch_count)
        return (Fault){"hasenbusch", "splits pairs of flavours, and this quark has only one"};
    if (!shifts_rise(quark->hasenbusch, quark->hasenbusch_count))
        return (Fault){"hasenbusch", "the shifts must rise"};
    if (!(quark->regulator > 0))
        return (Fault){0};
    if (quark->flavours == 1)
        return (Fault){"regulator", "acts on pairs of flavours, and this quark has only one"};
    if (quark->mu != 0)
        return (Fault){"regulator", "is only for quarks without a twisted mass, which already "
                                    "keeps the spectrum from zero"};
    if (quark->hasenbusch_count && quark->hasenbusch[0] <= quark->regulator)
        return (Fault){"hasenbusch",
                       "the shifts must lie above the regulator, which is the first of the chain"};
    return (Fault){0};
}

static Fault resolve(QuarkSettings *quark) {
    const Fault shared = wilson_resolve(quark);
    if (shared.key)
        return shared;
    if (quark->flavours % 2 && quark->mu != 0)
        return (Fault){"mu",
                       "needs an even number of flavours: one twisted-mass flavour has a complex "
                       "determinant, which only a partner with -mu makes real"};
    if (quark->pole_split_count && quark->flavours % 2 == 0)
        return (Fault){"pole_splits", "is only for an odd number of flavours"};
    if (quark->spectrum[0] > 0 && quark->flavours % 2 == 0)
        return (Fault){"spectrum", "is only for an odd number of flavours"};
    return fault_in_pairs(quark);
}

static const char *lacks(const QuarkSettings *quark, Feature feature) {
    (void)quark, (void)feature;
    return NULL;
}

// Its ratios from the lightest up, and the determinant that is left. With X = M M^+, a regulator
// mu0 turns det X into det (X + mu0^2)^2 / (X + 2 mu0^2) (Luescher and Palombi, arXiv:0810.0946).
static void add_pair(const QuarkSettings *quark, Factors *factors) {
    const double unit = copysign(2 * quark->kappa, quark->mu); // a shift adds to the twisted mass
    double shift = quark->regulator > 0 ? quark->regulator : 0;
    if (shift > 0)
        factors_add(factors, (Factor){.type = FACTOR_RATIO,
                                      .shift = shift,
                                      .next_shift = M_SQRT2 * shift,
                                      .unit = unit});
    for (int i = 0; i < quark->hasenbusch_count; shift = quark->hasenbusch[i++])
        factors_add(factors, (Factor){.type = FACTOR_RATIO,
                                      .shift = shift,
                                      .next_shift = quark->hasenbusch[i],
                                      .unit = unit});
    factors_add(factors, (Factor){.type = FACTOR_PAIR, .shift = shift, .unit = unit});
}

static void factorise(const QuarkSettings *quark, Factors *factors) {
    for (int pair = 0; pair < quark->flavours / 2; pair++)
        add_pair(quark, factors);
    if (quark->flavours % 2)
        factors_add(factors, wilson_single_factor(quark, 0));
    wilson_add_last_factors(quark, quark->flavours, factors);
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
    const bool is_multiple =
        a->csw == b->csw && a->clover == b->clover && a->cF == b->cF && quarks_share_links(a, b);
    return is_multiple ? a->kappa / b->kappa : 0;
}

const QuarkKind WILSON_QUARK = {
    .title = "Wilson quarks",
    .spins = 4,
    .couplings =
        (const Coupling[]){{"kappa"}, {"mu", .has_either_sign = true}, {"csw"}, {"cF"}, {0}},
    .other_keys = (const char *const[]){"mass", "clover", "regulator", "hasenbusch", "spectrum",
                                        "pole_splits", NULL},
    .resolve = resolve,
    .lacks = lacks,
    .factorise = factorise,
    WILSON_METHODS,
    .apply_direction = apply_direction,
    .is_lighter = is_lighter,
    .hop_ratio = hop_ratio,
};
