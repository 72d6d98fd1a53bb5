#pragma once

#include "gauge/action.h"
#include "hmc/term.h"

// The gauge action as a term.
Term *gauge_term_create(Gauge *gauge, const GaugeSettings *settings);
