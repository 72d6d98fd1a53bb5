// How the links of a staggered quark are made; docs/staggered.md has the coefficients.
#pragma once

#include "gauge/path_sums.h"

typedef enum { LINKS_PLAIN, LINKS_FAT7, LINKS_ASQTAD, LINKS_HISQ, LINKS_PATHS } LinkScheme;

extern const char *const LINK_SCHEMES[];

typedef struct {
    int scheme; // a LinkScheme
    double u0;  // if positive, a path of n links is divided by u0^(n - 1)
    PathList paths;
} LinkRecipe;

bool recipes_are_equal(const LinkRecipe *a, const LinkRecipe *b);

// Whether it has links over three steps too.
bool recipe_has_long_links(const LinkRecipe *recipe);

// The depth of the halo that making the links and hopping on them takes.
int recipe_reach(const LinkRecipe *recipe);

// The caller destroys them. Without long links, the second is NULL.
typedef struct {
    Gauge *fat, *naik;
} ImprovedLinks;

// Collective.
ImprovedLinks recipe_apply(const LinkRecipe *recipe, Gauge *gauge);
