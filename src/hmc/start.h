// The links from which a new run begins. Both calls are collective.
#pragma once

#include "base/log.h"
#include "hmc/settings.h"

// Checks, without a device, that a start file is readable and has the run's extents and colours.
bool start_check(const Comm *comm, const RunSettings *settings, const Input *input, Error *error);

bool start_links(Gauge *gauge, const RunSettings *settings, const Input *input, Log *log,
                 Error *error);
