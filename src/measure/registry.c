#include "measure/registry.h"

#include "base/memory.h"

// A line for each measurement. Their keys are listed, and they are run, in this order.
// clang-format off
#define EACH_MEASUREMENT(X) \
    X(GAUGE_FIXING) \
    X(FLOW) \
    X(WILSON_LOOPS) \
    X(PATH_LOOPS) \
    X(REWEIGHTING) \
    X(EIGENVALUES) \
    X(INDEX) \
    X(QUARK_LOOPS) \
    X(HADRONS) \
    X(SEA_CORRELATORS) \
    // the end of the list
// clang-format on

#define DECLARE(name) extern const Measurement name;
#define POINT_TO(name) &(name),

EACH_MEASUREMENT(DECLARE)
const Measurement *const REGISTRY[] = {EACH_MEASUREMENT(POINT_TO) NULL};

_Static_assert(COUNT_OF(REGISTRY) - 1 <= MAX_MEASUREMENTS, "raise MAX_MEASUREMENTS");
