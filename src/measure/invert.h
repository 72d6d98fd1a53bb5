// `lqcd invert`: propagators and correlators.
#pragma once

#include "measure/settings.h"

extern const Measurement INVERSION;
