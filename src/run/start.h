// The links from which a new run begins. All calls are collective.
#pragma once

#include "run/settings.h"

// Checks, without a device, that a start file is readable and has the run's colours, and extents
// that are the run's or can be tiled. Gives notice if the run would repeat that file's random
// numbers.
bool start_check(const Comm *comm, const RunSettings *settings, const Input *input, Error *error);

// Then checks its links too, unless they are too large for the memory of a login node.
bool start_verify(const Comm *comm, const RunSettings *settings, Log *log, Error *error);

bool start_links(Gauge *gauge, const RunSettings *settings, const Input *input, Log *log,
                 Error *error);
