// From the physics that the user names to the terms that simulate it. Needs no device.
#pragma once

#include "base/log.h"
#include "hmc/term.h"

enum { MAX_TERMS = 256 };

typedef struct {
    TermMaker *make;
    char name[MAX_TERM_NAME];
    int quark; // -1 for none
    Factor factor;
} TermPlan;

// "gauge" comes first. Then each quark has the terms "<quark>.0", "<quark>.1", and so on, one for
// each factor of its determinant. A term's place decides its random numbers, and runs continue
// across releases, so this order never changes.
typedef struct {
    TermPlan terms[MAX_TERMS];
    int count; // may exceed MAX_TERMS, and then the plan is unusable
} ActionPlan;

ActionPlan action_plan(const ActionSettings *settings);

// The quark for which a multigrid is set up: the lightest that it can solve, preferring those with
// pairs of flavours. -1 if there is none.
int action_multigrid_quark(const ActionSettings *settings);

// Logs what each term stands for, after a prefix.
void action_plan_log(const ActionSettings *settings, Log *log, const char *prefix);
