#include "fermion/chiral.h"

#include <math.h>

Fault chiral_resolve(const QuarkSettings *quark) {
    if (isnan(quark->mass))
        return (Fault){"mass", "mass is missing (that of a chiral quark)"};
    if (isnan(quark->height))
        return (Fault){"height", "height is missing (minus the mass of the Wilson kernel)"};
    if (quark->height <= 0 || quark->height >= 2)
        return (Fault){"height",
                       "must lie between 0 and 2; it is minus the mass of the Wilson kernel"};
    return (Fault){0};
}

const char *chiral_lacks(const QuarkSettings *quark, Feature feature) {
    (void)quark;
    static const char *const REASONS[FEATURE_COUNT] = {
        [FEATURE_OPEN_BOUNDARIES] =
            "is chiral, and open boundaries are only built for Wilson-type quarks",
        [FEATURE_REWEIGHTING] = "is chiral, and only Wilson-type quarks are reweighted",
        [FEATURE_SEA] = "is chiral, and the force of such quarks is not built; they serve only as "
                        "valence quarks, in lqcd invert and lqcd measure",
        [FEATURE_THREE_POINTS] =
            "is chiral, and the conserved currents of such quarks are not built",
        [FEATURE_LOOPS] = "is chiral, and the contact terms of such loops are not built",
        [FEATURE_EIGENVALUES] = "is chiral; for the eigenvalues of its kernel, list a Wilson quark "
                                "with mass = -height, and for an overlap quark's own see the group "
                                "index",
        [FEATURE_BICGSTAB] = "is chiral, and only CG solves for such quarks"};
    return REASONS[feature];
}
