// Reweighting factors of sea quarks: those that undo a regulator, and those that change a mass.
#pragma once

#include "measure/own_solver.h"

enum { MAX_MASS_CHANGES = 32 };

// An entry of the list `masses`. What is NaN stays as the sea has it.
typedef struct {
    const char *name, *quark;
    double kappa, mass, mu, epsilon;
    int steps; // 0 for those of the group
} MassChange;

// One factor. It leads from the quark `sea` to `target`, or else undoes the regulator.
typedef struct {
    const char *name;
    int quark, steps;
    bool is_of_regulator;
    QuarkSettings sea, target;
} Reweighting;

typedef struct {
    int noise, steps;
    int parity; // a Subset, or -1
    int64_t seed;
    MassChange *masses;
    int mass_count;
    OwnSolver own;
    int given;
    Reweighting *factors; // derived from the quarks and `masses`
    int factor_count;
} ReweightingSettings;

// A Measurement's `keys`, `resolve` and `check`.
extern const Key REWEIGHTING_KEYS[];
bool reweighting_resolve(void *settings, const Quarks *quarks, Input *input, Error *error);
bool reweighting_check(const void *settings, const Subject *subject, const Input *input,
                       Error *error);

extern const Measurement REWEIGHTING;
