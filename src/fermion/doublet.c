// The non-degenerate twisted doublet (Frezzotti and Rossi, hep-lat/0311008). Since
// gamma5 tau1 D is Hermitian, det D is real, and is simulated as one flavour's is.
#include <math.h>

#include "fermion/wilson_operator.h"

static Fault resolve(QuarkSettings *quark) {
    const Fault shared = wilson_resolve(quark);
    if (shared.key)
        return shared;
    if (quark->flavours && quark->flavours != 2)
        return (Fault){"flavours", "must be 2 for a doublet, whose two flavours it counts"};
    if (pow(2 * quark->kappa, 2) * (quark->epsilon * quark->epsilon - quark->mu * quark->mu) >= 1)
        return (Fault){"epsilon", "makes the site term singular or negative: epsilon^2 - mu^2 must "
                                  "be below 1 / (2 kappa)^2"};
    return (Fault){0};
}

static const char *lacks(const QuarkSettings *quark, Feature feature) {
    (void)quark;
    static const char *const REASONS[FEATURE_COUNT] = {
        [FEATURE_BARYONS] = "is a doublet, whose baryons are not built",
        [FEATURE_THREE_POINTS] = "is a doublet, whose three-point functions are not built"};
    return REASONS[feature];
}

// The lighter flavour has about the mass |mu| - |epsilon|.
static void factorise(const QuarkSettings *quark, Factors *factors) {
    const double gap = 2 * quark->kappa * (fabs(quark->mu) - fabs(quark->epsilon));
    factors_add(factors, wilson_single_factor(quark, fmin(1, gap * gap)));
    wilson_add_last_factors(quark, 1, factors);
}

const QuarkKind DOUBLET_QUARK = {
    .title = "action = \"doublet\"",
    .spins = DOUBLET_SPINS,
    .couplings = (const Coupling[]){{"kappa"},
                                    {"mu", .has_either_sign = true},
                                    {"epsilon", .has_either_sign = true},
                                    {"csw"},
                                    {"cF"},
                                    {0}},
    .other_keys = (const char *const[]){"mass", "clover", "spectrum", "pole_splits", NULL},
    .resolve = resolve,
    .lacks = lacks,
    .factorise = factorise,
    WILSON_METHODS,
};
