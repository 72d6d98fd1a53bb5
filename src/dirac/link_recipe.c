#include "dirac/link_recipe.h"

#include <math.h>

#include "base/memory.h"

const char *const LINK_SCHEMES[] = {"plain", "fat7", "asqtad", "hisq", "paths", NULL};

#define STAPLES                                                \
    PATH(1.0 / 16, 2, 1, -2), PATH(1.0 / 64, 3, 2, 1, -2, -3), \
        PATH(1.0 / 384, 4, 3, 2, 1, -2, -3, -4)
#define LEPAGE(factor) PATH(factor, 2, 2, 1, -2, -2)
#define NAIK PATH(-1.0 / 24, 1, 1, 1)

static const PathSettings PLAIN[] = {PATH(1, 1)}, FAT7[] = {PATH(1.0 / 8, 1), STAPLES},
                          ASQTAD[] = {PATH(5.0 / 8, 1), STAPLES, LEPAGE(-1.0 / 16), NAIK},
                          HISQ[] = {PATH(1, 1), STAPLES, LEPAGE(-1.0 / 8), NAIK};

// HISQ's are walked on unitarised fat7 links.
static const PathList SCHEME_PATHS[] = {{PLAIN, COUNT_OF(PLAIN)},
                                        {FAT7, COUNT_OF(FAT7)},
                                        {ASQTAD, COUNT_OF(ASQTAD)},
                                        {HISQ, COUNT_OF(HISQ)}};

static PathList paths_of(const LinkRecipe *recipe) {
    return recipe->scheme == LINKS_PATHS ? recipe->paths : SCHEME_PATHS[recipe->scheme];
}

static double tadpole(const LinkRecipe *recipe) {
    return recipe->u0 > 0 ? recipe->u0 : 1;
}

bool recipes_are_equal(const LinkRecipe *a, const LinkRecipe *b) {
    const PathList left = paths_of(a), right = paths_of(b);
    bool are_equal =
        a->scheme == b->scheme && tadpole(a) == tadpole(b) && left.count == right.count;
    for (int i = 0; are_equal && i < left.count; i++)
        are_equal = path_at(left, i) == path_at(right, i) &&
                    left.entries[i].coefficient == right.entries[i].coefficient;
    return are_equal;
}

bool recipe_has_long_links(const LinkRecipe *recipe) {
    const PathList paths = paths_of(recipe);
    for (int i = 0; i < paths.count; i++)
        if (path_distance(path_at(paths, i)) == 3)
            return true;
    return false;
}

int recipe_reach(const LinkRecipe *recipe) {
    return paths_reach(paths_of(recipe)).depth;
}

ImprovedLinks recipe_apply(const LinkRecipe *recipe, Gauge *gauge) {
    const PathList given = paths_of(recipe);
    PathSettings entries[MAX_PATHS];
    for (int i = 0; i < given.count; i++) {
        entries[i] = given.entries[i];
        entries[i].coefficient /= pow(tadpole(recipe), entries[i].step_count - 1);
    }
    const PathList paths = {entries, given.count};
    Gauge *unitarised = recipe->scheme == LINKS_HISQ
                            ? gauge_create_path_sum(gauge, SCHEME_PATHS[LINKS_FAT7], 1, true)
                            : NULL;
    Gauge *base = unitarised ? unitarised : gauge;
    ImprovedLinks links = {gauge_create_path_sum(base, paths, 1, false)};
    if (recipe_has_long_links(recipe))
        links.naik = gauge_create_path_sum(base, paths, 3, false);
    gauge_destroy(unitarised);
    return links;
}
