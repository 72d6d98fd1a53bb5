// Staggered quarks (Kogut and Susskind, Phys. Rev. D11 (1975) 395): D = mass + H / 2, on thin or
// improved links. H is anti-Hermitian, so M = mass - H^2 / (4 mass) is positive, and det M stands
// for four flavours. A shift adds to the mass on the odd sites.
#include <math.h>
#include <sys/param.h>

#include "fermion/kind.h"

static Fault resolve(QuarkSettings *quark) {
    LinkRecipe *links = &quark->links;
    if (links->scheme < 0)
        links->scheme = links->paths.count ? LINKS_PATHS : LINKS_PLAIN;
    const LinkPipeline pipeline = recipe_pipeline(links);
    if (isnan(quark->mass))
        return (Fault){"mass", "mass is missing (that of a staggered quark)"};
    if (quark->mass < 1e-5)
        return (Fault){"mass", "must be between 1e-05 and 1000 for a staggered quark"};
    if (quark->flavours && !pipeline_has_force(&pipeline))
        return (Fault){"links", "improved links have no force, so they are only for lqcd invert"};
    if ((links->scheme == LINKS_PATHS) != (links->paths.count > 0))
        return (Fault){"links", "links = \"paths\" and the key paths go together"};
    if (links->u0 > 0 && (links->scheme == LINKS_PLAIN || links->scheme == LINKS_HISQ))
        return (Fault){"u0", "plain and HISQ links have no tadpole factor"};
    return (Fault){0};
}

static const char *lacks(const QuarkSettings *quark, Feature feature) {
    (void)quark;
    static const char *const REASONS[] = {
        [FEATURE_SMEARING] =
            "is staggered, and smearing over nearest neighbours would mix its tastes",
        [FEATURE_BARYONS] = "is staggered, and has only its Goldstone pion",
        [FEATURE_OPEN_BOUNDARIES] =
            "is staggered, and open boundaries are only built for Wilson-type quarks",
        [FEATURE_REWEIGHTING] = "is staggered, and only Wilson-type quarks are reweighted"};
    return REASONS[feature];
}

// One for every four flavours, and one for the rest. The rescaled M is mass^2 - H^2 / 4. A heavy
// quark's range is widened, since a narrow one would crowd the nodes of an approximation.
static void factorise(const QuarkSettings *quark, Factors *factors) {
    const double mass2 = quark->mass * quark->mass;
    for (int done = 0; done < quark->flavours; done += 4)
        factors_add(factors, (Factor){.type = FACTOR_ROOTED,
                                      .flavours = MIN(4, quark->flavours - done),
                                      .range = {mass2, fmax(mass2 + 16, 4 * mass2)}});
}

// The Schur source is larger than b by 1 / mass, so rounding may keep one pass from the tolerance.
static void create(Dirac *dirac) {
    dirac->dslash.kind = &STAGGERED_HOP;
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
    dslash_add_force(&sum->dirac->dslash, sum->force, 0.5 * factor, y, x);
}

const QuarkKind STAGGERED_QUARK = {
    .title = "action = \"staggered\"",
    .spins = 1,
    .is_positive = true,
    .can_fuse = true,
    .couplings = (const Coupling[]){{"mass"}, {0}},
    .other_keys = (const char *const[]){"links", "paths", "u0", NULL},
    .resolve = resolve,
    .lacks = lacks,
    .factorise = factorise,
    .create = create,
    .apply_rows = apply_rows,
    .reconstruct = reconstruct,
    .schur_source = schur_source,
    .add_force = add_force,
};
