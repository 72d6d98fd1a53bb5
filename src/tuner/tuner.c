#include "tuner/tuner.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/text.h"
#include "hmc/levels.h"
#include "tuner/decisions.h"
#include "tuner/splittings.h"

// Each degree of caution triples the mass that is added. The most makes quarks heavy on any links.
enum { MOST_CAUTION = 5 };
static const double LEAST_ADDED_MASS = 0.03;

// Each further try at a trajectory halves its length, and the later ones raise the caution too.
enum { MOST_TRIES = 8, TRIES_AT_OWN_MASS = 2 };

// A trajectory counts as unstable if H changes by more than this, and this for each site.
static const double LARGEST_DH = 20, LARGEST_DH_PER_SITE = 0.005;

// The weight that a trajectory keeps at the next, in each stage.
static const double MEMORY[] = {
    [STAGE_SETTLING] = 0.5, [STAGE_EXPLORING] = 0.8, [STAGE_REFINING] = 0.92};

// A smaller change of a lowest mode leaves the shifts, and what is known of their terms.
static const double TELLING_CHANGE = 1.4;

struct Tuner {
    TuningTask task;
    TuningState state;
    Choice in_force; // the state's, unless the input overrules that
    ChosenAction action;
};

static void adopt(Tuner *tuner, const Choice *choice) {
    tuner->in_force = *choice;
    choice_apply(&tuner->task, choice, 0, &tuner->action);
}

// On unit links a light quark may be beyond its critical mass, and random ones are far from smooth.
static void begin(Tuner *tuner, int first) {
    const TuningTask *task = &tuner->task;
    const bool is_rash = first == 1 && !task->starts_from_file && task->action->quark_count;
    model_destroy(&tuner->state.model);
    tuner->state = (TuningState){first, .caution = is_rash ? MOST_CAUTION : 0,
                                 .choice.force_tolerance = task->action->solver.force_tolerance};
    decide_trajectory(task, &tuner->state, (Schedule){0});
    adopt(tuner, &tuner->state.choice);
}

Tuner *tuner_create(const TuningTask *task) {
    Tuner *tuner = allocate(1, sizeof *tuner);
    tuner->task = *task;
    begin(tuner, 1);
    return tuner;
}

void tuner_destroy(Tuner *tuner) {
    if (tuner)
        model_destroy(&tuner->state.model);
    free(tuner);
}

char *tuner_state(const Tuner *tuner) {
    return tuning_state_format(&tuner->state, tuner->task.action->quark_count);
}

int tuner_frozen_after(const Tuner *tuner) {
    return tuner->state.frozen_after;
}

const Choice *tuner_choice(const Tuner *tuner) {
    return &tuner->in_force;
}

const ActionSettings *tuner_action(const Tuner *tuner) {
    return &tuner->action.settings;
}

static void freeze(Tuner *tuner, int trajectory) {
    tuner->state.frozen_after = trajectory;
    tuner->state.caution = 0;
    decide_for_good(&tuner->task, &tuner->state);
    adopt(tuner, &tuner->state.choice);
}

static bool integrators_agree(const Integrator *a, const Integrator *b, int term_count) {
    bool agree = a->length == b->length && a->level_count == b->level_count;
    for (int i = 0; agree && i < a->level_count; i++)
        agree =
            a->levels[i].scheme == b->levels[i].scheme && a->levels[i].steps == b->levels[i].steps;
    for (int i = 0; agree && i < term_count; i++)
        agree = a->level_of_term[i] == b->level_of_term[i];
    return agree;
}

// Another length keeps the size of the steps.
static Integrator overruled(Integrator integrator, const TuningTask *task) {
    if (task->given.levels)
        return *task->integrator;
    int *steps = &integrator.levels[0].steps;
    const double scaled = ceil(*steps * (task->integrator->length / integrator.length));
    *steps = task->given.steps ? task->given.steps : (int)fmin(scaled, MAX_STEPS);
    integrator.length = task->integrator->length;
    for (int level = 0; task->given.scheme >= 0 && level < integrator.level_count; level++)
        integrator.levels[level].scheme = (SchemeName)task->given.scheme;
    return integrator;
}

static bool refuse(const char *cause, int trajectory, Error *error) {
    return FAIL(error, STATUS_INPUT,
                "hmc.tune is set, but %s. To tune, raise hmc.thermalise to about %d; the analysis "
                "then leaves out all trajectories up to that",
                cause, trajectory + TUNING_TRAJECTORIES);
}

// Keys that an input has after the tuning overrule its choice for that job, and void its
// prediction.
static bool overrule(Tuner *tuner, int trajectory, Error *error) {
    const TuningTask *task = &tuner->task;
    const TuningState *state = &tuner->state;
    Choice choice = state->choice;
    choice.integrator = overruled(choice.integrator, task);
    if (task->given.force_tolerance)
        choice.force_tolerance = task->action->solver.force_tolerance;
    adopt(tuner, &choice);
    const bool has_its_terms = plan_identity(&tuner->action.plan) == state->terms;
    if (!has_its_terms || choice.force_tolerance != state->choice.force_tolerance ||
        !integrators_agree(&choice.integrator, &state->choice.integrator, state->term_count))
        tuner->in_force.acceptance = tuner->in_force.cost = NAN;
    return has_its_terms || task->given.levels ||
           refuse("the run was tuned for other shifts or groups of poles", trajectory, error);
}

// Whether the trajectories after this one may be a new stretch of tuning.
static bool may_begin(const Tuner *tuner, int trajectory, Error *error) {
    if (tuner->state.frozen_after && !tuner->task.given.thermalise)
        return FAIL(error, STATUS_INPUT,
                    "the run's tuning ended after trajectory %d, and without hmc.thermalise it "
                    "would begin again; set that key to %d, or higher to tune again",
                    tuner->state.frozen_after, tuner->state.frozen_after);
    return tuner->task.last - trajectory >= FEWEST_TUNING_TRAJECTORIES ||
           refuse("too few thermalising trajectories are left", trajectory, error);
}

static bool go_on_tuning(Tuner *tuner, int trajectory, Error *error) {
    TuningState *state = &tuner->state;
    if (state->frozen_after && !may_begin(tuner, trajectory, error))
        return false;
    if (state->frozen_after) {
        state->first = trajectory + 1;
        state->frozen_after = 0;
        state->has_chosen_splittings = false;
    }
    if (tuner->task.given.force_tolerance)
        state->choice.force_tolerance = tuner->task.action->solver.force_tolerance;
    adopt(tuner, &state->choice);
    return true;
}

bool tuner_restore(Tuner *tuner, const char *text, int trajectory, Error *error) {
    TuningState *state = &tuner->state;
    const bool is_thermalising = trajectory < tuner->task.last;
    begin(tuner, trajectory + 1);
    if (!text)
        return is_thermalising ? may_begin(tuner, trajectory, error)
                               : refuse("this run has thermalised without it", trajectory, error);
    model_destroy(&state->model);
    if (!tuning_state_parse(state, text, error))
        return false;
    if (is_thermalising)
        return go_on_tuning(tuner, trajectory, error);
    if (state->caution)
        return refuse("its quarks are still heavier than the input's", trajectory, error);
    if (!state->frozen_after)
        freeze(tuner, trajectory);
    return overrule(tuner, trajectory, error);
}

// The pool's buffers are for the old terms.
static Gauge *dismantle(Action *action) {
    Gauge *gauge = action->gauge;
    action_destroy(action);
    *action = (Action){gauge};
    device_trim(gauge->domain->device);
    return gauge;
}

void tuner_rebuild(const Tuner *tuner, Action *action) {
    *action = action_create(dismantle(action), &tuner->action.settings);
}

// One trajectory. Its state replaces the tuner's once it is done.
typedef struct {
    const TuningTask *task;
    TuningState state;
    Schedule schedule;
    int number;
    Action *action;
    TrajectoryTask trajectory_task;
    Log *log;
} Step;

// They are measured ever more rarely while the links settle, and once more before exploring.
static bool follow_masses(Step *step, Error *error) {
    const int turn = step->schedule.turn;
    const bool is_due = step->schedule.stage == STAGE_SETTLING
                            ? (turn & (turn - 1)) == 0
                            : step->schedule.stage == STAGE_EXPLORING && turn == 0;
    for (int i = 0; !step->state.caution && i < step->task->action->quark_count; i++) {
        double *mass = &step->state.masses[i], found = 0;
        if (!choice_has_shifts(step->task, i) || (*mass > 0 && !is_due) ||
            step->state.has_chosen_splittings)
            continue;
        if (!splitting_find_mass(dismantle(step->action), step->task->action, i, &found, error))
            return false;
        if (fmax(found / *mass, *mass / found) > TELLING_CHANGE)
            *mass = found;
    }
    return true;
}

static void log_try(const Step *step, const ChosenAction *action, const Integrator *integrator,
                    double added_mass) {
    TextBuilder text;
    text_begin(&text);
    if (added_mass > 0)
        fprintf(text.stream, "bare masses raised by %g; ", added_mass);
    for (const QuarkSettings *q = action->quarks; q < action->quarks + action->settings.quark_count;
         q++) {
        for (int k = 0; k < q->hasenbusch_count; k++)
            fprintf(text.stream, "%s%s %g%s", k ? "" : q->name, k ? "" : " shifts",
                    q->hasenbusch[k], k + 1 < q->hasenbusch_count ? "" : "; ");
        if (q->pole_split_count)
            fprintf(text.stream, "%s poles split at %g; ", q->name, q->pole_splits[0]);
    }
    for (int level = 0; level < integrator->level_count; level++)
        fprintf(text.stream, "%s%d %s", level ? ", " : "steps ", integrator->levels[level].steps,
                SCHEME_NAMES[integrator->levels[level].scheme]);
    if (action->settings.quark_count)
        fprintf(text.stream, "; force tolerance %g", action->settings.solver.force_tolerance);
    char *line = text_end(&text);
    log_line(step->log, "tuning: %s", line);
    free(line);
}

static bool try_once(Step *step, int tries, Trajectory *trajectory, Error *error) {
    TuningState *state = &step->state;
    decide_trajectory(step->task, state, state->caution ? (Schedule){0} : step->schedule);
    const double added_mass = state->caution ? LEAST_ADDED_MASS * pow(3, state->caution - 1) : 0;
    Integrator integrator = state->choice.integrator;
    integrator.length /= pow(2, tries);
    ChosenAction chosen;
    choice_apply(step->task, &state->choice, added_mass, &chosen);
    log_try(step, &chosen, &integrator, added_mass);
    *step->action = action_create(dismantle(step->action), &chosen.settings);
    Violations violations = {LARGEST_DH + LARGEST_DH_PER_SITE * step->task->sites};
    TrajectoryTask task = step->trajectory_task;
    task.violations = &violations;
    const bool ok = action_cover_spectra(step->action, &(bool){0}, error) &&
                    trajectory_run(step->action, &integrator, task, trajectory, error);
    if (state->caution)
        return ok;
    model_learn(&state->model, &(Lesson){step->number, &chosen.plan, step->action, &integrator,
                                         &violations, !ok, MEMORY[step->schedule.stage]});
    if (ok && step->task->given.force_tolerance && model_blames_solver(&violations))
        log_notice(step->log,
                   "in trajectory %d, solver.force_tolerance alone adds about %.1g to dH, and no "
                   "steps make up for that; tighten it, or leave it to hmc.tune",
                   step->number, sqrt(violations.solver_variance));
    if (ok)
        decide_tolerance(step->task, state, step->schedule, violations.solver_variance);
    return ok;
}

static bool try_until_stable(Step *step, Trajectory *trajectory, Error *error) {
    for (int tries = 1; !try_once(step, tries - 1, trajectory, error); tries++) {
        if (error->status != STATUS_NUMERICAL || tries == MOST_TRIES)
            return false;
        log_notice(step->log, "trajectory %d is tried again, more gently: %s", step->number,
                   error->text);
        if (tries >= TRIES_AT_OWN_MASS && step->task->action->quark_count)
            step->state.caution = MIN(MOST_CAUTION, step->state.caution + 1);
    }
    return true;
}

// A start's caution takes at most a quarter of the stretch.
static void relax(const TuningTask *task, TuningState *state) {
    const int count = task->last - state->first + 1;
    state->caution = MAX(0, state->caution - (4 * MOST_CAUTION + count - 1) / count);
}

bool tuner_step(Tuner *tuner, Action *action, int number, TrajectoryTask task,
                Trajectory *trajectory, Log *log, Error *error) {
    const double started = clock_seconds();
    Step step = {&tuner->task, tuner->state, schedule_of(&tuner->task, &tuner->state, number),
                 number,       action,       task,
                 log};
    step.state.model = model_copy(&tuner->state.model);
    if (!follow_masses(&step, error) || !try_until_stable(&step, trajectory, error)) {
        model_destroy(&step.state.model);
        return false;
    }
    if (step.state.caution && number == tuner->task.last)
        log_notice(log, "thermalising ends with quarks that were made heavier for stability, so "
                        "the links are not thermalised; raise hmc.thermalise");
    relax(&tuner->task, &step.state);
    model_destroy(&tuner->state.model);
    tuner->state = step.state;
    tuner->in_force = step.state.choice;
    if (number == tuner->task.last)
        freeze(tuner, number);
    trajectory->seconds = clock_seconds() - started;
    return true;
}
