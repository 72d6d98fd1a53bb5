// The integrator with the least cost for each accepted trajectory. Nothing here needs a device.
#pragma once

#include "tuner/model.h"

typedef struct {
    const TermModel *terms;   // each may take the schemes for which it has a step
    const double *link_costs; // for each term
    int count;
    double fixed_cost, fixed_variance; // beside those of the terms
    double coherence;                  // multiplies the terms' deviations
    double length;
    int steps;         // of the outermost level; 0 if they are free
    double coarsening; // the most by which a step may exceed the one that its term was measured at
    double doubt;      // the relative error to allow for in the deviation from one trajectory
    bool is_hopeful;   // of larger steps, as in term_model_deviation
} Search;

typedef struct {
    double acceptance, cost; // of one trajectory
    double demerit;          // the cost of an accepted one, with the doubt, and more if few are
} Prediction;

Prediction search_predict(const Search *search, const Integrator *integrator);

// It has at most three levels.
Integrator search_integrator(const Search *search);
