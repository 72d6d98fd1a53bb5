#pragma once

#include "gauge/gauge.h"

// Collective. Fills loops[(r - 1) * most_t + t - 1] with the mean of Re tr / N of the loops of r
// links along a spatial axis and t in time. Fails with STATUS_PAUSED.
bool gauge_wilson_loops(const Gauge *gauge, int most_r, int most_t, double *loops, Error *error);
