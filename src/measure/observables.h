// `lqcd measure`: observables of the links alone.
#pragma once

#include "measure/campaign.h"

extern const Key OBSERVABLES_KEYS[];
extern const Measurement OBSERVABLES;
