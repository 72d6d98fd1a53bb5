// The improved links of a quark, as the user names them: fat7 and asqtad (Orginos, Toussaint and
// Sugar, hep-lat/9903032), HISQ (Follana et al., hep-lat/0610092), or any sum of paths.
// docs/staggered.md has the coefficients.
#pragma once

#include "links/pipeline.h"

typedef enum { LINKS_PLAIN, LINKS_FAT7, LINKS_ASQTAD, LINKS_HISQ, LINKS_PATHS } LinkScheme;

extern const char *const LINK_SCHEMES[];

typedef struct {
    int scheme; // a LinkScheme, or -1 for a quark without this choice
    double u0;  // if positive, a path of n links is divided by u0^(n - 1)
    PathList paths;
} LinkRecipe;

// It refers to the recipe's paths.
LinkPipeline recipe_pipeline(const LinkRecipe *recipe);
