#pragma once

#include <complex.h>

#include "gauge/gauge.h"

// Collective. The mean of tr / N of the product of the links around the time direction.
double complex gauge_polyakov(const Gauge *gauge);
