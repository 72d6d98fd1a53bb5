// The links of a quark, as the user names them: stout links, fat7 and asqtad (Orginos, Toussaint
// and Sugar, hep-lat/9903032), HISQ (Follana et al., hep-lat/0610092), or any sum of paths.
// docs/staggered.md has the coefficients.
#pragma once

#include "links/pipeline.h"

typedef enum { LINKS_PLAIN, LINKS_FAT7, LINKS_ASQTAD, LINKS_HISQ, LINKS_PATHS } LinkScheme;

extern const char *const LINK_SCHEMES[];

typedef struct {
    double rho;
    int steps;
    bool clover; // whether the clover term is made of these links too
    int given;
} Stout;

extern const Key STOUT_KEYS[];

typedef struct {
    int scheme; // a LinkScheme, or -1 for a quark without this choice
    double u0;  // if positive, a path of n links is divided by u0^(n - 1)
    PathList paths;
    double naik_epsilon; // the hop applies it, so that quarks that differ in it share a pipeline
    Stout stout;
} LinkRecipe;

static inline bool recipe_has_stout(const LinkRecipe *recipe) {
    return recipe->stout.given && recipe->stout.steps > 0;
}

static inline bool recipe_has_thin_clover(const LinkRecipe *recipe) {
    return !recipe_has_stout(recipe) || !recipe->stout.clover;
}

// A bound on the norm of a link plus that of a long one, on any gauge field.
double recipe_norm(const LinkRecipe *recipe);

// It refers to the recipe's paths.
LinkPipeline recipe_pipeline(const LinkRecipe *recipe);
