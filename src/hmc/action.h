// From the physics that the user names to the terms that simulate it.
#pragma once

#include "dirac/hopping.h"
#include "gauge/action.h"
#include "hmc/term.h"

enum { MAX_TERMS = 1 + MAX_QUARKS };

typedef struct {
    GaugeSettings gauge;
    QuarkSettings *quarks;
    int quark_count;
    double boundary[4];
    SolverSettings solver;
} ActionSettings;

// The names of the terms, in their order: "gauge", then "<quark>.0" for each quark.
typedef struct {
    char of[MAX_TERMS][MAX_TERM_NAME];
    int count;
} TermNames;

TermNames action_term_names(const ActionSettings *settings);

typedef struct {
    Gauge *gauge;
    Hopping *hopping;
    Term *terms[MAX_TERMS];
    int term_count;
} Action;

// The terms follow `gauge`, which must outlive them.
Action action_create(Gauge *gauge, const ActionSettings *settings);

// Accepts a zeroed Action.
void action_destroy(Action *action);
