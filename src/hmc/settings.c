#include "hmc/settings.h"

#include <stdlib.h>
#include <string.h>

#include "config/format.h"

enum { DEFAULT_STEPS = 10 };

static const Key HMC_KEYS[] = {
    {KEY(HmcSettings, trajectories, KEY_INT), .min = 1, .max = 1e9,
     .help = "the total to reach, not the number to add"},
    {KEY(HmcSettings, thermalise, KEY_INT), .max = 1e9, .fallback = "0",
     .help = "how many trajectories at the start skip the accept test"},
    {KEY(HmcSettings, length, KEY_REAL), .positive = true, .fallback = "1.0",
     .help = "the length of a trajectory"},
    {KEY(HmcSettings, steps, KEY_INT), .min = 1, .max = MAX_STEPS, .optional = true,
     .help = "steps of the default integrator; 10 if absent"},
    {KEY(HmcSettings, integrator, KEY_CHOICE), .choices = SCHEME_NAMES, .optional = true,
     .help = "its scheme, \"omf2\" if absent"},
    {KEY(HmcSettings, levels, KEY_GROUP), KEY_LIST(HmcSettings, level_count, MAX_LEVELS),
     .members = LEVEL_KEYS, .group_size = sizeof(LevelSettings), .optional = true,
     .help = "nested time scales, the outermost first, in place of steps"},
    {KEY(HmcSettings, start, KEY_TEXT), .fallback = "\"hot\"",
     .help = "\"hot\", \"cold\" or a gauge file"},
    {KEY(HmcSettings, seed, KEY_LONG), .physics = true, .help = "any 64-bit integer"},
    {KEY(HmcSettings, replica, KEY_LONG), .max = 1e18, .fallback = "0", .physics = true,
     .help = "each value gives an independent chain"},
    {0},
};

static const Key OUTPUT_KEYS[] = {
    {KEY(RunOutput, directory, KEY_TEXT), .fallback = "\"run\"", .help = "where the run lives"},
    {KEY(RunOutput, save_every, KEY_INT), .min = 1, .max = 1e9, .fallback = "10",
     .help = "trajectories between saved configurations"},
    {0},
};

#define ACTION_KEY(member, key_type) \
    .name = #member, .type = (key_type), .offset = offsetof(RunSettings, action.member)

const Key RUN_KEYS[] = {
    {KEY(RunSettings, lattice, KEY_GROUP), .members = LATTICE_KEYS},
    {KEY(RunSettings, device, KEY_GROUP), .members = DEVICE_KEYS},
    {ACTION_KEY(gauge, KEY_GROUP), .members = GAUGE_KEYS},
    {ACTION_KEY(quarks, KEY_GROUP), KEY_LIST(RunSettings, action.quark_count, MAX_QUARKS),
     .members = SEA_QUARK_KEYS, .group_size = sizeof(QuarkSettings), .optional = true,
     .physics = true, .help = "the sea quarks, as ( { ... }, ... ); none for pure gauge theory"},
    {ACTION_KEY(boundary, KEY_REAL), BOUNDARY_RULES},
    {KEY(RunSettings, hmc, KEY_GROUP), .members = HMC_KEYS},
    {ACTION_KEY(solver, KEY_GROUP), .members = SOLVER_KEYS_FOR_HMC},
    {KEY(RunSettings, output, KEY_GROUP), .members = OUTPUT_KEYS},
    {0},
};

static bool resolve_integrator(RunSettings *settings, Input *input, Error *error) {
    HmcSettings *hmc = &settings->hmc;
    if (hmc->level_count && (hmc->steps || hmc->integrator >= 0))
        return REFUSE(input, hmc->steps ? "hmc.steps" : "hmc.integrator", error,
                      "cannot be given together with hmc.levels");
    const TermNames names = action_term_names(&settings->action);
    LevelList levels = {hmc->levels, hmc->level_count};
    if (!levels.count)
        levels = levels_default(hmc->integrator < 0 ? SCHEME_OMF2 : (SchemeName)hmc->integrator,
                                hmc->steps ? hmc->steps : DEFAULT_STEPS, &names, input);
    hmc->levels = levels.items;
    hmc->level_count = levels.count;
    hmc->steps = 0;
    hmc->integrator = -1;
    settings->integrator.length = hmc->length;
    return levels_resolve(&settings->integrator, levels, &names, input, error);
}

bool run_settings_read(RunSettings *settings, Input *input, Error *error) {
    *settings = (RunSettings){0};
    ActionSettings *action = &settings->action;
    return input_read(input, RUN_KEYS, settings, error) &&
           gauge_settings_resolve(&action->gauge, input, error) &&
           quarks_check(action->quarks, action->quark_count, input, error) &&
           resolve_integrator(settings, input, error);
}

bool run_settings_match(const RunSettings *settings, const char *stored, Error *error) {
    Input *input = input_parse("its stored settings", stored, strlen(stored), error);
    RunSettings before;
    const bool readable = input && run_settings_read(&before, input, error);
    char *change = readable ? settings_physics_change(RUN_KEYS, &before, settings) : NULL;
    const bool ok = readable && !change;
    if (!readable)
        error->status = STATUS_FILE;
    if (change)
        error_set(error, STATUS_INPUT,
                  "%s, so this run cannot continue; restore the value, or set another "
                  "output.directory",
                  change);
    free(change);
    input_destroy(input);
    return ok;
}
