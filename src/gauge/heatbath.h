// Heatbath and overrelaxation for the plaquette plus rectangle action.
#pragma once

#include "gauge/action.h"

typedef struct Heatbath Heatbath;

// False if a rectangle would wrap around the lattice and meet a link twice.
bool heatbath_fits(const GaugeSettings *settings, const int size[4]);

// It updates `gauge`, which must outlive it.
Heatbath *heatbath_create(Gauge *gauge, const GaugeSettings *settings);

// Accepts NULL.
void heatbath_destroy(Heatbath *heatbath);

// Collective. Reflects every link so that the action stays the same.
void heatbath_overrelax(Heatbath *heatbath);

// Collective. A heatbath update of every link, then this many overrelaxations, then a projection to
// the group. The result depends on the links and the stream, not on the process grid.
void heatbath_sweep(Heatbath *heatbath, RandomStream stream, int overrelaxations);
