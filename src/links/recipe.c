#include "links/recipe.h"

#include <math.h>

#include "base/memory.h"

const char *const LINK_SCHEMES[] = {"plain", "fat7", "asqtad", "hisq", "paths", NULL};

#define STAPLES                                                \
    PATH(1.0 / 16, 2, 1, -2), PATH(1.0 / 64, 3, 2, 1, -2, -3), \
        PATH(1.0 / 384, 4, 3, 2, 1, -2, -3, -4)
#define LEPAGE(factor) PATH(factor, 2, 2, 1, -2, -2)
#define NAIK PATH(-1.0 / 24, 1, 1, 1)

static const PathSettings FAT7[] = {PATH(1.0 / 8, 1), STAPLES},
                          ASQTAD[] = {PATH(5.0 / 8, 1), STAPLES, LEPAGE(-1.0 / 16), NAIK},
                          HISQ[] = {PATH(1, 1), STAPLES, LEPAGE(-1.0 / 8), NAIK};

// Its variant says whether the sums are projected to U(N), and its weight is the tadpole factor.
static MadeLinks sum_paths(const LinkStage *stage, Gauge *in) {
    PathSettings entries[MAX_PATHS];
    for (int i = 0; i < stage->paths.count; i++) {
        entries[i] = stage->paths.entries[i];
        entries[i].coefficient /= pow(stage->weight, entries[i].step_count - 1);
    }
    const PathList paths = {entries, stage->paths.count};
    MadeLinks made = {gauge_create_path_sum(in, paths, 1, stage->variant)};
    if (paths_span(paths, 3))
        made.long_links = gauge_create_path_sum(in, paths, 3, false);
    return made;
}

static LinkStage path_stage(PathList paths, double u0, bool is_unitarised) {
    static const StageKind PATH_SUM = {.forward = sum_paths};
    return (LinkStage){.kind = &PATH_SUM,
                       .steps = 1,
                       .variant = is_unitarised,
                       .weight = u0 > 0 ? u0 : 1,
                       .paths = paths};
}

#define LIST(paths) ((PathList){paths, COUNT_OF(paths)})

LinkPipeline recipe_pipeline(const LinkRecipe *recipe) {
    switch (recipe->scheme) {
    case LINKS_FAT7:
        return (LinkPipeline){{path_stage(LIST(FAT7), recipe->u0, false)}, 1};
    case LINKS_ASQTAD:
        return (LinkPipeline){{path_stage(LIST(ASQTAD), recipe->u0, false)}, 1};
    case LINKS_HISQ:
        return (LinkPipeline){{path_stage(LIST(FAT7), 1, true), path_stage(LIST(HISQ), 1, false)},
                              2};
    case LINKS_PATHS:
        return (LinkPipeline){{path_stage(recipe->paths, recipe->u0, false)}, 1};
    default:
        return (LinkPipeline){0};
    }
}
