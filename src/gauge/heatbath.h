// Heatbath and overrelaxation for an action whose loops pass no link twice, in SU(2) subgroups
// (Cabibbo and Marinari, Phys. Lett. B119 (1982) 387).
#pragma once

#include "gauge/link_classes.h"

typedef struct Heatbath Heatbath;

// It updates `gauge`, which must outlive it.
Heatbath *heatbath_create(Gauge *gauge, const GaugeSettings *settings);

// Accepts NULL.
void heatbath_destroy(Heatbath *heatbath);

// Collective. Reflects every link so that the action stays the same.
void heatbath_overrelax(Heatbath *heatbath);

// Collective. A heatbath update of every link, then this many overrelaxations, then a projection to
// the group. The result depends on the links and the stream, not on the process grid.
void heatbath_sweep(Heatbath *heatbath, RandomStream stream, int overrelaxations);
