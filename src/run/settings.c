#include "run/settings.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/memory.h"
#include "config/format.h"
#include "gauge/heatbath.h"
#include "measure/reweighting.h"
#include "multigrid/choice.h"
#include "run/tuning.h"

enum { DEFAULT_STEPS = 10 };

#define TOTAL_RULES .min = 1, .max = 1e9, .help = "the total to reach, not the number to add"
#define THERMALISE_KEY KEY(ChainSettings, thermalise, KEY_INT), .max = 1e9, .fallback = "0"
#define START_KEY                                                                \
    KEY(ChainSettings, start, KEY_TEXT), .is_path = true, .fallback = "\"hot\"", \
                                         .help = "\"hot\", \"cold\" or a gauge file"
#define TILE_KEY                        \
    KEY(ChainSettings, tile, KEY_BOOL), \
        .optional = true, .help = "true lets copies of a smaller start file fill the lattice"
#define SEED_KEY KEY(ChainSettings, seed, KEY_LONG), .physics = true, .help = "any 64-bit integer"
#define REPLICA_KEY                                                                       \
    KEY(ChainSettings, replica, KEY_LONG), .max = 1e18, .fallback = "0", .physics = true, \
                                           .help = "each value gives an independent chain"

#define WALLTIME_KEY KEY(ChainSettings, walltime, KEY_SECONDS), WALLTIME_RULES

static const Key HMC_KEYS[] = {
    {KEY(ChainSettings, trajectories, KEY_INT), TOTAL_RULES},
    {THERMALISE_KEY, .help = "how many trajectories at the start skip the accept test"},
    {KEY(ChainSettings, tune, KEY_BOOL), .optional = true,
     .help = "true chooses shifts, levels, steps and tolerances while thermalising, by default for "
             "40 trajectories"},
    {KEY(ChainSettings, length, KEY_REAL), .positive = true, .fallback = "1.0",
     .help = "the length of a trajectory"},
    {KEY(ChainSettings, steps, KEY_INT), .min = 1, .max = MAX_STEPS, .optional = true,
     .help = "steps of the default integrator; 10 if absent"},
    {KEY(ChainSettings, integrator, KEY_CHOICE), .choices = SCHEME_NAMES, .optional = true,
     .help = "its scheme, \"omf2\" if absent"},
    {KEY(ChainSettings, levels, KEY_GROUP), KEY_LIST(ChainSettings, level_count, MAX_LEVELS),
     .members = LEVEL_KEYS, .group_size = sizeof(LevelSettings), .optional = true,
     .help = "nested time scales, the outermost first, in place of steps"},
    {KEY(ChainSettings, reversibility_every, KEY_INT), .max = 1e9, .fallback = "0",
     .help = "trajectories between checks of reversibility; 0 for none"},
    {START_KEY},
    {TILE_KEY},
    {SEED_KEY},
    {REPLICA_KEY},
    {WALLTIME_KEY},
    {0},
};

static const Key HEATBATH_KEYS[] = {
    {NAMED_KEY("sweeps", ChainSettings, trajectories, KEY_INT), TOTAL_RULES},
    {THERMALISE_KEY, .help = "how many sweeps at the start are marked as thermalising"},
    {KEY(ChainSettings, overrelax, KEY_INT), .max = 1000, .fallback = "4",
     .help = "overrelaxations after the heatbath, in each sweep"},
    {START_KEY},
    {TILE_KEY},
    {SEED_KEY},
    {REPLICA_KEY},
    {WALLTIME_KEY},
    {0},
};

static const Key OUTPUT_KEYS[] = {
    {KEY(RunOutput, directory, KEY_TEXT), .is_path = true, .fallback = "\"run\"",
     .help = "where the run lives"},
    {KEY(RunOutput, save_every, KEY_INT), .min = 1, .max = 1e9, .fallback = "10",
     .help = "trajectories between saved configurations"},
    {KEY(RunOutput, checkpoint_every, KEY_INT), .min = 1, .max = 1e9, .optional = true,
     .help = "trajectories between checkpoints; one every 10 minutes if absent"},
    {0},
};

#define ACTION_KEY(member, key_type) NAMED_KEY(#member, RunSettings, action.member, key_type)
#define SEA_KEY                                                                           \
    ACTION_KEY(quarks, KEY_GROUP), KEY_LIST(RunSettings, action.quark_count, MAX_QUARKS), \
        .members = SEA_QUARK_KEYS, .group_size = sizeof(QuarkSettings), .optional = true, \
        .physics = true

const Key HMC_RUN_KEYS[] = {
    {KEY(RunSettings, lattice, KEY_GROUP), .members = LATTICE_KEYS},
    {KEY(RunSettings, device, KEY_GROUP), .members = DEVICE_KEYS},
    {ACTION_KEY(gauge, KEY_GROUP), .members = GAUGE_KEYS},
    {SEA_KEY, .help = "the sea quarks, as ( { ... }, ... ); none for pure gauge theory"},
    {ACTION_KEY(boundary, KEY_REAL), BOUNDARY_RULES},
    {NAMED_KEY("hmc", RunSettings, chain, KEY_GROUP), .members = HMC_KEYS},
    {ACTION_KEY(solver, KEY_GROUP), .members = HMC_SOLVER_KEYS},
    {ACTION_KEY(multigrid, KEY_GROUP), .members = MULTIGRID_KEYS},
    {MEASUREMENT_KEYS(RunSettings, online)},
    {KEY(RunSettings, output, KEY_GROUP), .members = OUTPUT_KEYS},
    {0},
};

const Key HEATBATH_RUN_KEYS[] = {
    {KEY(RunSettings, lattice, KEY_GROUP), .members = LATTICE_KEYS},
    {KEY(RunSettings, device, KEY_GROUP), .members = DEVICE_KEYS},
    {ACTION_KEY(gauge, KEY_GROUP), .members = GAUGE_KEYS},
    {SEA_KEY, .hidden = true}, // to refuse it with the reason
    {NAMED_KEY("heatbath", RunSettings, chain, KEY_GROUP), .members = HEATBATH_KEYS},
    {MEASUREMENT_KEYS(RunSettings, online)},
    {KEY(RunSettings, output, KEY_GROUP), .members = OUTPUT_KEYS},
    {0},
};

// The name of the command, and of its group of keys.
static const char *algorithm_name(Algorithm algorithm) {
    return algorithm == ALGORITHM_HMC ? "hmc" : "heatbath";
}

static bool resolve_integrator(RunSettings *settings, Input *input, Error *error) {
    ChainSettings *hmc = &settings->chain;
    if (hmc->level_count && (hmc->steps || hmc->integrator >= 0))
        return REFUSE(input, hmc->steps ? "hmc.steps" : "hmc.integrator", error,
                      "cannot be given together with hmc.levels");
    const ActionPlan plan = action_plan(&settings->action);
    if (plan.count > MAX_TERMS)
        return REFUSE(input, "quarks", error, "these need %d terms; the limit is %d", plan.count,
                      MAX_TERMS);
    LevelList levels = {hmc->levels, hmc->level_count};
    if (!levels.count)
        levels = levels_default(hmc->integrator < 0 ? SCHEME_OMF2 : (SchemeName)hmc->integrator,
                                hmc->steps ? hmc->steps : DEFAULT_STEPS, &plan, input);
    if (!hmc->tune) {
        hmc->levels = levels.items;
        hmc->level_count = levels.count;
        hmc->steps = 0;
        hmc->integrator = -1;
    }
    settings->integrator.length = hmc->length;
    if (!levels_resolve(&settings->integrator, levels, &plan, input, error))
        return false;
    if (!hmc->tune && settings->action.solver.gradient_tolerance > 0 &&
        !integrator_has_gradient(&settings->integrator))
        input_notice(input, "solver.gradient_tolerance",
                     "has no effect, since no level's integrator is \"force-gradient\"");
    return true;
}

static void doubt_reversibility(const RunSettings *settings, const Input *input) {
    const HmcSolver *solver = &settings->action.solver;
    const bool is_rough = solver->gradient_tolerance > 1e-7;
    if (settings->action.quark_count && solver_has_memory(solver) &&
        !settings->chain.reversibility_every &&
        (solver->force_tolerance > TOLERANCE_WITH_MEMORY || is_rough))
        input_notice(
            input, is_rough ? "solver.gradient_tolerance" : "solver.force_tolerance",
            "with the multigrid or chronological guesses, trajectories are reversible only "
            "as far as forces are exact; take a force_tolerance of 1e-9 or less and no "
            "gradient_tolerance above 1e-7, or watch hmc.reversibility_every");
}

static bool check_heatbath(const RunSettings *settings, const Input *input, Error *error) {
    if (settings->action.quark_count)
        return REFUSE(input, "quarks", error,
                      "the heatbath is for pure gauge theory; use lqcd hmc");
    const GaugeSettings *gauge = &settings->action.gauge;
    if (loops_repeat_a_link(gauge, NULL))
        return REFUSE(
            input, "gauge.paths", error,
            "a loop passes one link twice, which the heatbath cannot handle; use lqcd hmc");
    return !loops_repeat_a_link(gauge, settings->lattice.size) ||
           REFUSE(input, "lattice.size", error, "%s; use lqcd hmc",
                  gauge_paths(gauge).count
                      ? "the heatbath needs extents on which no loop wraps around to its own links"
                      : "with rectangles the heatbath needs extents of at least 4");
}

static bool resolve_online(RunSettings *settings, Input *input, Error *error) {
    const ActionSettings *action = &settings->action;
    Measurements *online = &settings->online;
    online->quarks = (Quarks){
        .items = action->quarks, .count = action->quark_count, .solver = action->solver.action};
    memcpy(online->quarks.boundary, action->boundary, sizeof action->boundary);
    for (int i = 0; i < action->quark_count; i++)
        action->quarks[i].boundary[0] = NAN; // they have the common phases
    const Subject subject = run_subject(settings);
    if (!measurements_resolve(online, input, error) ||
        !measurements_check(online, &subject, input, error))
        return false;
    settings->lattice.reach = MAX(settings->lattice.reach, measurements_reach(online));
    const int every = measurements_every(online, &REWEIGHTING);
    if (every && settings->output.save_every % every)
        input_notice(input, "reweighting.every",
                     "does not divide output.save_every, so some saved configurations will lack "
                     "their factors");
    return true;
}

static bool resolve_gauge(ActionSettings *action, const Input *input, Error *error) {
    const bool counts_flavours = isnan(action->gauge.hisq_flavours);
    if (!gauge_settings_resolve(&action->gauge, action_hisq_flavours(action), input, error))
        return false;
    if (counts_flavours && action->gauge.hisq_flavours == 0 && action->quark_count)
        input_notice(input, "gauge.action",
                     "its weights allow only for HISQ quarks, so here they are the quenched ones");
    return true;
}

static bool resolve_dimensions(RunSettings *settings, const Input *input, Error *error) {
    const int dimensions = dimensions_of(settings->lattice.size);
    for (int i = 0; i < settings->action.quark_count; i++)
        settings->action.quarks[i].has_two_tastes = dimensions < 4;
    return input_fits_dimensions(input, dimensions, error) &&
           gauge_settings_fit(&settings->action.gauge, dimensions, input, error);
}

static int action_reach(const ActionSettings *action) {
    int reach = paths_reach(gauge_paths(&action->gauge)).depth;
    for (int i = 0; i < action->quark_count; i++)
        reach = MAX(reach, quark_reach(&action->quarks[i]));
    return reach;
}

bool run_settings_read(RunSettings *settings, Algorithm algorithm, Input *input, Error *error) {
    *settings = (RunSettings){.algorithm = algorithm};
    ActionSettings *action = &settings->action;
    const bool is_hmc = algorithm == ALGORITHM_HMC;
    settings->given = tuning_note_defaults(input);
    if (!measurements_read(&settings->online, is_hmc ? HMC_RUN_KEYS : HEATBATH_RUN_KEYS,
                           is_hmc ? IN_HMC : IN_HEATBATH, settings, input, error) ||
        !resolve_gauge(action, input, error))
        return false;
    if (action->gauge.cG != 1 && settings->lattice.time_boundary != TIME_OPEN)
        return REFUSE(input, "gauge.cG", error, "is only for lattice.time_boundary = \"open\"");
    if (!resolve_dimensions(settings, input, error))
        return false;
    if (settings->chain.tune)
        tuning_resolve(settings, input);
    doubt_reversibility(settings, input);
    settings->lattice.reach = action_reach(action);
    return quarks_resolve(action->quarks, action->quark_count, SEA_QUARK_KEYS, input, error) &&
           multigrid_check_quarks(action->solver.action.method, action->quarks, action->quark_count,
                                  action->gauge.colours, input, error) &&
           resolve_online(settings, input, error) &&
           (is_hmc
                ? resolve_integrator(settings, input, error) && tuning_check(settings, input, error)
                : check_heatbath(settings, input, error));
}

// A copy of a table, without the keys of these names, which may be NULL. The caller frees it.
static Key *schema_without(const Key *schema, const char *one, const char *other) {
    size_t count = 0;
    while (schema[count].name)
        count++;
    Key *copy = allocate(count + 1, sizeof *copy), *next = copy;
    for (const Key *key = schema; key->name; key++)
        if (!(one && strcmp(key->name, one) == 0) && !(other && strcmp(key->name, other) == 0))
            *next++ = *key;
    return copy;
}

// Written out, the defaults of the keys that are left to the tuner would bind it.
char *run_settings_format(const RunSettings *settings) {
    Key *keys = schema_without(settings->online.keys, NULL, NULL);
    const bool tunes = settings->chain.tune;
    Key *solver = schema_without(
        HMC_SOLVER_KEYS, tunes && !settings->given.force_tolerance ? "force_tolerance" : NULL,
        tunes && !settings->given.weigh_poles ? "weigh_poles" : NULL);
    for (Key *key = keys; key->name; key++)
        key->members = key->members == HMC_SOLVER_KEYS ? solver : key->members;
    char *text = settings_format(keys, settings);
    free(solver);
    free(keys);
    return text;
}

bool run_settings_match(const RunSettings *settings, const char *stored, Error *error) {
    Input *input = input_parse("its stored settings", stored, strlen(stored), error);
    RunSettings before;
    const bool readable = input && run_settings_read(&before, settings->algorithm, input, error);
    char *change =
        readable ? settings_physics_change(settings->online.keys, &before, settings) : NULL;
    const bool ok = readable && !change;
    if (!readable)
        error_prefix(error, "this run is not from lqcd %s of this or an earlier version",
                     algorithm_name(settings->algorithm));
    if (change)
        error_set(error, STATUS_INPUT,
                  "%s, so this run cannot continue; restore the value, or set another "
                  "output.directory",
                  change);
    free(change);
    input_destroy(input);
    return ok;
}
