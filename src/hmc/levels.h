// The integrator as the user writes it.
#pragma once

#include "hmc/integrator.h"

typedef struct {
    SchemeName integrator;
    int steps;
    const char **terms;
    int term_count;
} LevelSettings;

extern const Key LEVEL_KEYS[];

enum { MAX_STEPS = 1000000 };

typedef struct {
    LevelSettings *items;
    int count;
} LevelList;

// The default: `steps` steps for the quarks, with the gauge term on a finer scale within them.
// The list lives as long as the input.
LevelList levels_default(SchemeName scheme, int steps, const ActionPlan *plan, Input *input);

// The list that gives an integrator. It is made of `items` and `terms`, which need room for all,
// and refers to the plan.
LevelList levels_of(const Integrator *integrator, const ActionPlan *plan, LevelSettings *items,
                    const char **terms);

// Fills in the levels of an integrator from an input's `hmc.levels`, which must place every term
// exactly once.
bool levels_resolve(Integrator *integrator, LevelList levels, const ActionPlan *plan,
                    const Input *input, Error *error);
