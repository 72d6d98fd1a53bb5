#include "hmc/levels.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

const Key LEVEL_KEYS[] = {
    {KEY(LevelSettings, integrator, KEY_CHOICE), .choices = SCHEME_NAMES, .fallback = "\"omf2\"",
     .help = "the scheme of this level"},
    {KEY(LevelSettings, steps, KEY_INT), .min = 1, .max = MAX_STEPS,
     .help = "steps within each drift of the level before"},
    {KEY(LevelSettings, terms, KEY_TEXT), KEY_LIST(LevelSettings, term_count, MAX_TERMS),
     .help = "the terms on this level, such as \"light.0\" and \"gauge\""},
    {0},
};

LevelList levels_default(SchemeName scheme, int steps, const ActionPlan *plan, Input *input) {
    const char **terms = input_own(input, allocate((size_t)plan->count, sizeof *terms));
    for (int i = 0; i < plan->count; i++)
        terms[i] = input_own(input, text_format("%s", plan->terms[i].name));
    LevelList list = {input_own(input, allocate(2, sizeof(LevelSettings))), 0};
    const bool has_quarks = plan->count > 1;
    const int inner_steps = SCHEMES[scheme].order == 2 ? 2 : 1;
    if (has_quarks)
        list.items[list.count++] = (LevelSettings){scheme, steps, terms + 1, plan->count - 1};
    list.items[list.count++] = (LevelSettings){scheme, has_quarks ? inner_steps : steps, terms, 1};
    return list;
}

LevelList levels_of(const Integrator *integrator, const ActionPlan *plan, LevelSettings *items,
                    const char **terms) {
    for (int level = 0; level < integrator->level_count; level++) {
        LevelSettings *item = &items[level];
        *item = (LevelSettings){integrator->levels[level].scheme, integrator->levels[level].steps,
                                terms};
        for (int i = 0; i < plan->count; i++)
            if (integrator->level_of_term[i] == level)
                terms[item->term_count++] = plan->terms[i].name;
        terms += item->term_count;
    }
    return (LevelList){items, integrator->level_count};
}

static bool refuse_name(const char *name, const ActionPlan *plan, const char *path,
                        const Input *input, Error *error) {
    TextBuilder builder;
    text_begin(&builder);
    for (int i = 0; i < plan->count; i++)
        fprintf(builder.stream, "%s\"%s\"", i ? ", " : "", plan->terms[i].name);
    char *known = text_end(&builder);
    input_refuse(input, path, error, "there is no term \"%s\"; the terms are %s", name, known);
    free(known);
    return false;
}

static bool place_term(Integrator *integrator, int level, const char *name, const ActionPlan *plan,
                       const Input *input, Error *error) {
    char path[64];
    snprintf(path, sizeof path, "hmc.levels.[%d].terms", level);
    int term = 0;
    while (term < plan->count && strcmp(plan->terms[term].name, name) != 0)
        term++;
    if (term == plan->count)
        return refuse_name(name, plan, path, input, error);
    if (integrator->level_of_term[term] >= 0)
        return REFUSE(input, path, error, "the term \"%s\" is listed twice, first in level %d",
                      name, integrator->level_of_term[term]);
    integrator->level_of_term[term] = level;
    return true;
}

bool levels_resolve(Integrator *integrator, LevelList levels, const ActionPlan *plan,
                    const Input *input, Error *error) {
    for (int term = 0; term < plan->count; term++)
        integrator->level_of_term[term] = -1;
    integrator->level_count = levels.count;
    for (int level = 0; level < levels.count; level++) {
        const LevelSettings *item = &levels.items[level];
        integrator->levels[level] = (Level){item->integrator, item->steps};
        for (int i = 0; i < item->term_count; i++)
            if (!place_term(integrator, level, item->terms[i], plan, input, error))
                return false;
    }
    for (int term = 0; term < plan->count; term++)
        if (integrator->level_of_term[term] < 0)
            return REFUSE(input, "hmc.levels", error, "the term \"%s\" is on no level",
                          plan->terms[term].name);
    return true;
}
