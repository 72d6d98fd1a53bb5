// All measurements that the program has.
#pragma once

#include "measure/measurement.h"

enum { MAX_MEASUREMENTS = 32 };

// It ends with NULL.
extern const Measurement *const REGISTRY[];

extern const Measurement GAUGE_FIXING;
