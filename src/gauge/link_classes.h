// The links of one direction fall into classes, within which no two share a loop of the action. The
// classes depend on the global site, never on the process grid. Nothing here needs a device.
#pragma once

#include "gauge/action.h"

// Whether a loop passes a link twice on a lattice of these extents, or on any if `size` is NULL.
// Then there are no classes.
bool loops_repeat_a_link(const GaugeSettings *settings, const int *size);

typedef struct {
    int count;
    int *of_site; // for each local site; the caller frees them
} LinkClasses;

LinkClasses link_classes(const GaugeSettings *settings, const Lattice *lattice, int mu);
