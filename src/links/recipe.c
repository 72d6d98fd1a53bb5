#include "links/recipe.h"

#include <math.h>

#include "base/memory.h"
#include "links/stages.h"

const char *const LINK_SCHEMES[] = {"plain", "fat7", "asqtad", "hisq", "paths", NULL};

const Key STOUT_KEYS[] = {
    {KEY(Stout, rho, KEY_REAL), .max = 1, .physics = true, .help = "the weight of the staples"},
    {KEY(Stout, steps, KEY_INT), .max = 100, .physics = true,
     .help = "the number of smearing steps"},
    {KEY(Stout, clover, KEY_BOOL), .fallback = "true", .physics = true,
     .help = "false keeps the clover term on thin links"},
    {0},
};

#define STAPLES                                                \
    PATH(1.0 / 16, 2, 1, -2), PATH(1.0 / 64, 3, 2, 1, -2, -3), \
        PATH(1.0 / 384, 4, 3, 2, 1, -2, -3, -4)
#define LEPAGE(factor) PATH(factor, 2, 2, 1, -2, -2)
#define NAIK PATH(-1.0 / 24, 1, 1, 1)

static const PathSettings FAT7[] = {PATH(1.0 / 8, 1), STAPLES},
                          ASQTAD[] = {PATH(5.0 / 8, 1), STAPLES, LEPAGE(-1.0 / 16), NAIK},
                          HISQ[] = {PATH(1, 1), STAPLES, LEPAGE(-1.0 / 8), NAIK};

// Its weight is the tadpole factor.
static MadeLinks sum_paths(const LinkStage *stage, Gauge *in) {
    PathSettings entries[MAX_PATHS];
    for (int i = 0; i < stage->paths.count; i++) {
        entries[i] = stage->paths.entries[i];
        entries[i].coefficient /= pow(stage->weight, entries[i].step_count - 1);
    }
    const PathList paths = {entries, stage->paths.count};
    MadeLinks made = {gauge_create_path_sum(in, paths, 1)};
    if (paths_span(paths, 3))
        made.long_links = gauge_create_path_sum(in, paths, 3);
    return made;
}

static const StageKind PATH_STAGE = {sum_paths, .leaves_group = true};

static LinkStage stage_of(const StageKind *kind, PathList paths, double u0) {
    return (LinkStage){kind, .steps = 1, .weight = u0 > 0 ? u0 : 1, .paths = paths};
}

#define LIST(paths) ((PathList){paths, COUNT_OF(paths)})

LinkPipeline recipe_pipeline(const LinkRecipe *recipe) {
    if (recipe_has_stout(recipe))
        return (LinkPipeline){{{&STOUT_STAGE, recipe->stout.steps, .weight = recipe->stout.rho}},
                              1};
    switch (recipe->scheme) {
    case LINKS_FAT7:
        return (LinkPipeline){{stage_of(&FAT_STAGE, LIST(FAT7), recipe->u0)}, 1};
    case LINKS_ASQTAD:
        return (LinkPipeline){{stage_of(&FAT_STAGE, LIST(ASQTAD), recipe->u0)}, 1};
    case LINKS_HISQ:
        return (LinkPipeline){{stage_of(&FAT_STAGE, LIST(FAT7), 1),
                               {&UNITARY_STAGE, .steps = 1},
                               stage_of(&FAT_STAGE, LIST(HISQ), 1)},
                              3};
    case LINKS_PATHS:
        return (LinkPipeline){{stage_of(&PATH_STAGE, recipe->paths, recipe->u0)}, 1};
    default:
        return (LinkPipeline){0};
    }
}

// The last stage's input is unitary, so each of its paths has the norm 1.
double recipe_norm(const LinkRecipe *recipe) {
    const LinkPipeline pipeline = recipe_pipeline(recipe);
    if (!pipeline_leaves_group(&pipeline))
        return 1;
    const LinkStage *last = &pipeline.stages[pipeline.count - 1];
    double norm = fabs(recipe->naik_epsilon) * (1.0 / 8 + 1.0 / 24);
    for (int i = 0; i < last->paths.count; i++) {
        const PathSettings *path = &last->paths.entries[i];
        norm += path_images(path_at(last->paths, i), 4, (Path[MAX_IMAGES]){0}) *
                fabs(path->coefficient) / pow(last->weight, path->step_count - 1);
    }
    return norm;
}
