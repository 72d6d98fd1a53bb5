#include "links/smearing.h"

#include <math.h>

#include "field/sweep.h"

static const char *const TYPES[] = {"ape", "stout", "paths", NULL};

const Key LINK_SMEARING_KEYS[] = {
    {KEY(LinkSmearing, type, KEY_CHOICE), .choices = TYPES, .optional = true, .physics = true,
     .help = "how the spatial links are smeared, \"ape\" unless there are paths"},
    {PATHS_KEY(LinkSmearing, paths), .help = "open paths, whose sum takes the place of a link"},
    {KEY(LinkSmearing, steps, KEY_INT), .max = 10000, .fallback = "20", .physics = true,
     .help = "how often; 0 leaves them as they are"},
    {KEY(LinkSmearing, weight, KEY_REAL), .positive = true, .max = 1, .optional = true,
     .physics = true, .help = "APE's alpha, 0.5 if absent, or stout's rho, 0.1 if absent"},
    {0},
};

bool link_smearing_resolve(LinkSmearing *smearing, const char *key, const Input *input,
                           Error *error) {
    const bool has_paths = smearing->paths.count > 0;
    if (smearing->type < 0)
        smearing->type = has_paths ? SMEARING_PATHS : SMEARING_APE;
    if (has_paths != (smearing->type == SMEARING_PATHS))
        return REFUSE(input, key, error, "type = \"paths\" and the key paths go together");
    if (has_paths && !isnan(smearing->weight))
        return REFUSE(input, key, error, "paths have their own coefficients; leave weight out");
    if (!has_paths && isnan(smearing->weight))
        smearing->weight = smearing->type == SMEARING_APE ? 0.5 : 0.1;
    char paths_key[64];
    snprintf(paths_key, sizeof paths_key, "%s.paths", key);
    return paths_check(smearing->paths, PATHS_SPATIAL_LINKS, paths_key, input, error);
}

// Its variant is a LinkSmearingType.
static MadeLinks smear(const LinkStage *stage, Gauge *in) {
    Gauge *out = gauge_create(in->domain, in->colours);
    const Walk walk = stage->paths.count ? walk_prepare(in, orbits_of_links(stage->paths, 3, 1))
                                         : (Walk){.ghosts = gauge_ghosts(in, 1)};
    Kernel kernel = gauge_kernel(in, walk.ghosts, "links/smear.cl", "smear_links");
    kernel_define(&kernel, "SMEARING", stage->variant);
    SWEEP(sweep_over(&out->links), kernel, ARG_FIELD(&out->links), ARG_FIELD(&in->links),
          ARG_FIELD(&walk.ghosts->links), ARG_VALUE(stage->weight), ARG_WALK(walk));
    buffer_release(walk.table);
    return (MadeLinks){out};
}

LinkPipeline smearing_pipeline(const LinkSmearing *smearing) {
    static const StageKind SPATIAL_SMEARING = {.forward = smear};
    const LinkStage stage = {.kind = &SPATIAL_SMEARING,
                             .steps = smearing->steps,
                             .variant = smearing->type,
                             .weight = smearing->paths.count ? 1 : smearing->weight,
                             .paths = smearing->paths};
    return (LinkPipeline){{stage}, 1};
}
