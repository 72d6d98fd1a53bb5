#include "gauge/smearing.h"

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

Gauge *gauge_create_smeared(const Gauge *gauge, const LinkSmearing *smearing) {
    Gauge *smeared = gauge_create_copy(gauge);
    Field next = field_like(&gauge->links);
    for (int step = 0; step < smearing->steps; step++) {
        const Walk walk = smearing->paths.count
                              ? walk_prepare(smeared, orbits_of_links(smearing->paths, 3, 1))
                              : (Walk){.ghosts = gauge_ghosts(smeared, 1)};
        Kernel kernel = gauge_kernel(gauge, walk.ghosts, "gauge/smear.cl", "smear_links");
        kernel_define(&kernel, "SMEARING", smearing->type);
        SWEEP(sweep_over(&next), kernel, ARG_FIELD(&next), ARG_FIELD(&smeared->links),
              ARG_FIELD(&walk.ghosts->links), ARG_VALUE(smearing->weight), ARG_WALK(walk));
        buffer_release(walk.table);
        field_swap(&smeared->links, &next);
        gauge_changed(smeared);
    }
    field_destroy(&next);
    return smeared;
}
