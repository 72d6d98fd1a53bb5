// What the tuner decides, and what the user has decided for it. Nothing here needs a device.
#pragma once

#include "hmc/integrator.h"

enum { MAX_TUNED_SHIFTS = 5 };

// Of one quark's determinant. Zeroed, it leaves that whole.
typedef struct {
    double shifts[MAX_TUNED_SHIFTS]; // Hasenbusch's, rising, and then zeros
    double pole_split;               // 0 for none
} Splitting;

typedef struct {
    Splitting quarks[MAX_QUARKS];
    double force_tolerance;
    Integrator integrator;
    // As predicted, or NaN. The cost is that of src/hmc/cost.h, for one trajectory.
    double acceptance, cost;
} Choice;

// The keys that an input has, and that the tuner leaves alone.
typedef struct {
    bool shifts[MAX_QUARKS], poles[MAX_QUARKS], levels, force_tolerance, weigh_poles, thermalise;
    int steps, scheme; // of the outermost level or 0, and of all levels or -1
} GivenKeys;

typedef struct {
    const ActionSettings *action;
    const Integrator *integrator; // only its length counts, unless the levels are given
    GivenKeys given;
    double sites;
    int last; // the last trajectory of thermalising
    bool starts_from_file;
} TuningTask;

// An action with the splittings and tolerances of a choice. It refers to itself, so it must not be
// copied.
typedef struct {
    ActionSettings settings;
    QuarkSettings quarks[MAX_QUARKS];
    Splitting splittings[MAX_QUARKS];
    ActionPlan plan;
} ChosenAction;

// `added_mass` raises the bare mass of every quark.
void choice_apply(const TuningTask *task, const Choice *choice, double added_mass,
                  ChosenAction *out);

// The action with the most terms and poles that the tuner may try.
void choice_apply_largest(const TuningTask *task, ChosenAction *out);

// Whether it is the tuner's to choose a quark's Hasenbusch shifts, or the split of its poles.
bool choice_has_shifts(const TuningTask *task, int quark);
bool choice_has_poles(const TuningTask *task, int quark);

// What the rational approximations in its forces add to the variance of dH.
double choice_rational_variance(const TuningTask *task, const ChosenAction *action);

// To so many significant digits, so that it reads well in an input.
double rounded(double value, int digits);
