// Staggered quarks (Kogut and Susskind, Phys. Rev. D11 (1975) 395): D = mass + H / 2, on thin,
// stout or improved links. H is anti-Hermitian, so M = mass - H^2 / (4 mass) is positive, and det M
// stands for four flavours, or for two in two or three dimensions. A shift adds to the mass on the
// odd sites.
#include <math.h>
#include <sys/param.h>

#include "fermion/kind.h"

static Fault fault_in_links(const QuarkSettings *quark) {
    const LinkRecipe *links = &quark->links;
    const LinkPipeline pipeline = recipe_pipeline(links);
    if (links->stout.given && links->scheme != LINKS_PLAIN)
        return (Fault){"stout", "is not built together with improved links; choose one of them"};
    if (links->stout.given && !links->stout.clover)
        return (Fault){"stout.clover", "a staggered quark has no clover term"};
    if (quark->flavours && !pipeline_has_force(&pipeline))
        return (Fault){"links", "links from paths have no force, so they are only for lqcd invert"};
    if ((links->scheme == LINKS_PATHS) != (links->paths.count > 0))
        return (Fault){"links", "links = \"paths\" and the key paths go together"};
    if (links->u0 > 0 && (links->scheme == LINKS_PLAIN || links->scheme == LINKS_HISQ))
        return (Fault){"u0", "plain and HISQ links have no tadpole factor"};
    if (quark->flavours && links->u0 < 0.7 && links->u0 > 0)
        return (Fault){"u0", "must be at least 0.7 for a sea quark"};
    if (links->naik_epsilon != 0 && links->scheme != LINKS_HISQ)
        return (Fault){"naik_epsilon", "is only for links = \"hisq\""};
    return (Fault){0};
}

static Fault resolve(QuarkSettings *quark) {
    LinkRecipe *links = &quark->links;
    if (links->scheme < 0)
        links->scheme = links->paths.count ? LINKS_PATHS : LINKS_PLAIN;
    if (isnan(quark->mass))
        return (Fault){"mass", "mass is missing (that of a staggered quark)"};
    if (quark->mass < 1e-5)
        return (Fault){"mass", "must be between 1e-05 and 1000 for a staggered quark"};
    if (!shifts_rise(quark->hasenbusch, quark->hasenbusch_count))
        return (Fault){"hasenbusch", "the shifts must rise"};
    return fault_in_links(quark);
}

static const char *lacks(const QuarkSettings *quark, Feature feature) {
    (void)quark;
    static const char *const REASONS[FEATURE_COUNT] = {
        [FEATURE_SMEARING] =
            "is staggered, and smearing over nearest neighbours would mix its tastes",
        [FEATURE_BARYONS] = "is staggered, and has only its Goldstone pion",
        [FEATURE_OPEN_BOUNDARIES] =
            "is staggered, and open boundaries are only built for Wilson-type quarks",
        [FEATURE_THREE_POINTS] = "is staggered, and has only its Goldstone pion",
        [FEATURE_REWEIGHTING] = "is staggered, and only Wilson-type quarks are reweighted"};
    return REASONS[feature];
}

// A heavy quark's range is widened, since a narrow one would crowd the nodes of an approximation.
static Spectrum range_above(double lowest, double width) {
    return (Spectrum){lowest, fmax(lowest + width, 4 * lowest)};
}

// The rescaled M is mass^2 - H^2 / 4, to which a shift adds its square. On real gauge fields,
// improved links stay as far below the plain links' bound as those do.
static Factor rooted_factor(const QuarkSettings *quark, int flavours, int index) {
    const double shift = index ? quark->hasenbusch[index - 1] : 0,
                 lowest = quark->mass * quark->mass + shift * shift;
    return (Factor){.type = FACTOR_ROOTED,
                    .flavours = flavours,
                    .shift = shift,
                    .next_shift = index < quark->hasenbusch_count ? quark->hasenbusch[index] : 0,
                    .range = range_above(lowest, pow(4 * recipe_norm(&quark->links), 2)),
                    .typical = range_above(lowest, 16)};
}

// For every whole determinant and for the rest: the ratios from the lightest up, and what they
// leave.
static void factorise(const QuarkSettings *quark, Factors *factors) {
    const int quarters = quark->flavours * (quark->has_two_tastes ? 2 : 1);
    for (int done = 0; done < quarters; done += 4)
        for (int i = 0; i <= quark->hasenbusch_count; i++)
            factors_add(factors, rooted_factor(quark, MIN(4, quarters - done), i));
}

// The Schur source is larger than b by 1 / mass, so rounding may keep one pass from the tolerance.
static void create(Dirac *dirac) {
    dirac->least_tolerance = 1e-14 / dirac->quark.mass;
}

static double mass_on(const Dirac *dirac, Subset parity) {
    const double mass = dirac->quark.mass;
    if (parity == EVEN)
        return dirac->is_rescaled ? 1 : mass;
    return (dirac->is_rescaled ? mass * mass : mass) + dirac->shift;
}

// 1 / mass, rounded as the inverse of a complex number is.
static SiteMatrix even_inverse(const Dirac *dirac) {
    const double mass = mass_on(dirac, EVEN);
    return (SiteMatrix){.scalar = mass / (mass * mass)};
}

// mass here + H there / 2
static void apply_rows(const Dirac *dirac, Field *out, const Field *here, const Field *there,
                       Adjoint adjoint, FusedReduction fused) {
    const Hop hop = {.factor = 0.5,
                     .in = there,
                     .diagonal = here,
                     .place = SITE_ON_DIAGONAL,
                     .site = {.scalar = mass_on(dirac, here->subset)},
                     .fused = fused};
    dslash_apply(&dirac->dslash, out, hop, adjoint);
}

// (source - H odd / 2) / mass
static void reconstruct(const Dirac *dirac, Field *even, const Field *odd, const Field *source,
                        Adjoint adjoint, FusedReduction fused) {
    const Hop hop = {.factor = -0.5,
                     .in = odd,
                     .diagonal = source,
                     .place = SITE_ON_RESULT,
                     .site = even_inverse(dirac),
                     .fused = fused};
    dslash_apply(&dirac->dslash, even, hop, adjoint);
}

// b_o - H b_e / (2 mass)
static void schur_source(const Dirac *dirac, Field *source, const Spinor *b, Field *scratch) {
    site_matrix_apply(even_inverse(dirac), dirac_gauge(dirac)->colours, scratch, &b->parity[EVEN]);
    const Hop hop = {.factor = -0.5, .in = scratch, .diagonal = &b->parity[ODD]};
    dslash_apply(&dirac->dslash, source, hop, PLAIN);
}

static void add_force(DiracForce *sum, double factor, const Spinor *y, const Spinor *x) {
    dirac_force_add_hop(sum, 0.5 * factor, y, x);
}

const QuarkKind STAGGERED_QUARK = {
    .title = "action = \"staggered\"",
    .spins = 1,
    .hop = &STAGGERED_HOP,
    .is_positive = true,
    .needs_cg = true,
    .can_fuse = true,
    .couplings = (const Coupling[]){{"mass"}, {"naik_epsilon"}, {0}},
    .other_keys = (const char *const[]){"links", "paths", "u0", "hasenbusch", NULL},
    .resolve = resolve,
    .lacks = lacks,
    .factorise = factorise,
    .create = create,
    .apply_rows = apply_rows,
    .reconstruct = reconstruct,
    .schur_source = schur_source,
    .add_force = add_force,
};
