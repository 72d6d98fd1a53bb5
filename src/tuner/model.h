// What the tuner has learnt of each term that it has tried. Nothing here needs a device.
#pragma once

#include "hmc/violations.h"

// The time scale that suits a term of which nothing is known.
typedef enum { PACE_SLOW, PACE_MIDDLE, PACE_FAST } Pace;

typedef struct {
    int64_t identity; // of its factor, whatever its place among the terms
    int quark;
    Pace pace;
    double shift;
    int trajectory;    // in which it last ran
    SchemeName scheme; // with which it did
    double other_cost; // of its heatbath, action and first force
    // For each scheme: the last step, or 0 if there was none; the mean Violation at that step; and
    // the number of trajectories that the mean is worth, which is 0 for a guess.
    double step[SCHEME_COUNT], deviation[SCHEME_COUNT], step_cost[SCHEME_COUNT],
        weight[SCHEME_COUNT];
} TermModel;

// A zeroed one knows nothing.
typedef struct {
    TermModel *terms;
    int count;
    double upkeep; // of the multigrid, in one trajectory
    // Sums over the last trajectories: of the deviation of dH, and of its terms' in quadrature.
    double whole_deviation, parts_deviation;
} Model;

Model model_copy(const Model *model);
void model_destroy(Model *model);

int64_t term_identity(const TermPlan *term);

// What is known of a term, or else a guess from one that is like it.
TermModel model_recall(const Model *model, const TermPlan *term);

// Leaves it only this scheme, with a guess if it has not run with that.
void term_model_restrict(TermModel *term, SchemeName scheme);

// The deviation at another step. It errs on the high side either way, unless it is hopeful of a
// larger one.
double term_model_deviation(const TermModel *term, SchemeName scheme, double step, bool is_hopeful);

// The deviation of dH over that of independent terms.
double model_coherence(const Model *model);

// One try at a trajectory.
typedef struct {
    int trajectory;
    const ActionPlan *plan;
    const Action *action; // with its usage
    const Integrator *integrator;
    const Violations *violations;
    bool has_failed; // then it only tells which terms were worse than expected
    double memory;   // the weight that earlier trajectories keep
} Lesson;

// Whether the forces were so rough that smaller steps would not have helped. Such a trajectory
// makes no term look worse than was expected.
bool model_blames_solver(const Violations *violations);

void model_learn(Model *model, const Lesson *lesson);
