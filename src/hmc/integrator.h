// Molecular dynamics on nested time scales (Sexton and Weingarten, Nucl. Phys. B380 (1992) 665).
#pragma once

#include "hmc/action.h"
#include "hmc/scheme.h"

enum { MAX_LEVELS = MAX_TERMS };

// A level covers each drift of the level around it with `steps` steps of its scheme.
typedef struct {
    SchemeName scheme;
    int steps;
} Level;

typedef struct {
    double length;
    Level levels[MAX_LEVELS]; // the outermost first
    int level_count;
    int level_of_term[MAX_TERMS];
} Integrator;

// Collective. Moves the action's links and the momenta along one trajectory, and adds to each
// term's usage. A failure names the term.
bool integrate(const Integrator *integrator, const Action *action, Field *momenta, Error *error);

bool integrator_has_gradient(const Integrator *integrator); // on any level

// Those that a level takes in a whole trajectory.
double integrator_steps(const Integrator *integrator, int level);
