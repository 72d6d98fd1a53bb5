#include "run/tuning.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "config/format.h"

GivenKeys tuning_note_defaults(const Input *input) {
    return (GivenKeys){.levels = input_has(input, "hmc.levels"),
                       .steps = input_has(input, "hmc.steps"),
                       .force_tolerance = input_has(input, "solver.force_tolerance"),
                       .weigh_poles = input_has(input, "solver.weigh_poles"),
                       .thermalise = input_has(input, "hmc.thermalise")};
}

static bool quark_has(const Input *input, int quark, const char *key) {
    char path[64];
    snprintf(path, sizeof path, "quarks.[%d].%s", quark, key);
    return input_has(input, path);
}

void tuning_resolve(RunSettings *settings, const Input *input) {
    GivenKeys *given = &settings->given;
    ChainSettings *hmc = &settings->chain;
    HmcSolver *solver = &settings->action.solver;
    for (int i = 0; i < settings->action.quark_count; i++) {
        given->shifts[i] = quark_has(input, i, "hasenbusch");
        given->poles[i] = quark_has(input, i, "pole_splits");
    }
    given->levels = hmc->level_count > 0;
    given->steps = hmc->steps;
    given->scheme = hmc->integrator;
    if (!given->thermalise)
        hmc->thermalise = TUNING_TRAJECTORIES;
    if (!given->force_tolerance && solver_has_memory(solver))
        solver->force_tolerance = TOLERANCE_WITH_MEMORY;
    given->force_tolerance |= solver_has_memory(solver);
}

TuningTask tuning_task(const RunSettings *settings) {
    const int *size = settings->lattice.size;
    const char *start = settings->chain.start;
    return (TuningTask){.action = &settings->action,
                        .integrator = &settings->integrator,
                        .given = settings->given,
                        .sites = (double)size[0] * size[1] * size[2] * size[3],
                        .last = settings->chain.thermalise,
                        .starts_from_file =
                            strcmp(start, "hot") != 0 && strcmp(start, "cold") != 0};
}

bool tuning_check(const RunSettings *settings, const Input *input, Error *error) {
    if (!settings->chain.tune)
        return true;
    if (settings->chain.thermalise < FEWEST_TUNING_TRAJECTORIES)
        return REFUSE(input, "hmc.thermalise", error,
                      "hmc.tune works while the run thermalises, and needs at least %d "
                      "trajectories; %d are usual",
                      FEWEST_TUNING_TRAJECTORIES, TUNING_TRAJECTORIES);
    const TuningTask task = tuning_task(settings);
    ChosenAction largest;
    choice_apply_largest(&task, &largest);
    return largest.plan.count <= MAX_TERMS ||
           REFUSE(input, "hmc.tune", error,
                  "with its shifts these quarks could need %d terms, and the limit is %d; give "
                  "some of them a list hasenbusch",
                  largest.plan.count, MAX_TERMS);
}

static void log_group(const RunSettings *settings, const char *name, Log *log, const char *prefix) {
    char *text = settings_format_briefly(schema_find(HMC_RUN_KEYS, name), settings), *rest = text;
    for (const char *line; (line = strtok_r(rest, "\n", &rest));)
        log_line(log, "%s%s", prefix, line);
    free(text);
}

static void log_as_input(const Tuner *tuner, const RunSettings *settings, Log *log,
                         const char *prefix) {
    RunSettings tuned = *settings;
    tuned.action = *tuner_action(tuner);
    const ActionPlan plan = action_plan(&tuned.action);
    LevelSettings items[MAX_LEVELS];
    const char *terms[MAX_TERMS];
    const LevelList levels = levels_of(&tuner_choice(tuner)->integrator, &plan, items, terms);
    tuned.chain.levels = levels.items;
    tuned.chain.level_count = levels.count;
    tuned.chain.steps = 0;
    tuned.chain.integrator = -1;
    tuned.chain.tune = false;
    tuned.chain.thermalise = tuner_frozen_after(tuner);
    if (tuned.action.quark_count) {
        log_group(&tuned, "quarks", log, prefix);
        log_group(&tuned, "solver", log, prefix);
    }
    log_group(&tuned, "hmc", log, prefix);
}

void tuning_log(const Tuner *tuner, const RunSettings *settings, Log *log, const char *prefix) {
    const Choice *choice = tuner_choice(tuner);
    const int frozen_after = tuner_frozen_after(tuner);
    if (!frozen_after) {
        log_line(log, "%sthe algorithm is tuned until trajectory %d", prefix,
                 settings->chain.thermalise);
        return;
    }
    if (isnan(choice->acceptance))
        log_line(log,
                 "%stuned after trajectory %d, with no prediction, since what runs now was not "
                 "measured then",
                 prefix, frozen_after);
    else
        log_line(log,
                 "%stuned after trajectory %d: predicted acceptance %.0f%%, cost %.0f for each "
                 "accepted trajectory",
                 prefix, frozen_after, 100 * choice->acceptance, choice->cost / choice->acceptance);
    log_line(log, "%sthese groups, in place of the input's, give the same algorithm:", prefix);
    log_as_input(tuner, settings, log, prefix);
}
