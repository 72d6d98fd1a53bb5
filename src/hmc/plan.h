// From the physics that the user names to the terms that simulate it. Needs no device.
#pragma once

#include "base/log.h"
#include "gauge/action.h"
#include "hmc/term.h"
#include "multigrid/settings.h"

enum { MAX_TERMS = 256 };

typedef struct {
    GaugeSettings gauge;
    QuarkSettings *quarks;
    int quark_count;
    double boundary[4];
    SolverSettings solver;
    MultigridSettings multigrid;
} ActionSettings;

typedef enum {
    TERM_GAUGE,
    TERM_RATIO,
    TERM_PAIR,
    TERM_RATIONAL,
    TERM_EVEN_SITES,
    TERM_STAGGERED
} TermKind;

typedef struct {
    TermKind kind;
    int quark;
    double shift, next_shift; // Hasenbusch's, in the units of mu
    char name[MAX_TERM_NAME];
    bool by_multigrid;
    int flavours; // of a staggered term
} TermPlan;

// "gauge" comes first. A quark's terms are "<quark>.0", "<quark>.1", and so on: for each pair of
// flavours its ratios from the lightest up and the determinant that is left, then an odd flavour,
// then the even sites of a clover term. A staggered quark has a term for every four flavours, and
// one for the rest. Runs continue across releases, so this order never changes.
typedef struct {
    TermPlan terms[MAX_TERMS];
    int count; // may exceed MAX_TERMS, and then the plan is unusable
} ActionPlan;

ActionPlan action_plan(const ActionSettings *settings);

// Logs what each term stands for, after a prefix.
void action_plan_log(const ActionSettings *settings, Log *log, const char *prefix);
