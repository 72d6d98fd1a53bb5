// The ways of splitting a quark's determinant that are worth a try.
#pragma once

#include "tuner/choice.h"

// The first is the most likely to be best.
enum { SPLITTING_OPTIONS = 5 };

// Sets the shifts of a quark whose lowest mode lies at `mass`, in the units of its shifts.
void splitting_set_shifts(Splitting *splitting, double mass, int option);
void splitting_set_poles(Splitting *splitting, int option);

// Collective. That mass on these links, roughly. Fails only with STATUS_PAUSED.
bool splitting_find_mass(Gauge *gauge, const ActionSettings *action, int quark, double *mass,
                         Error *error);
