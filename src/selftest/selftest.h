// `lqcd selftest`.
#pragma once

#include "base/log.h"
#include "field/domain.h"

// Fills in a small lattice with unequal extents, unless there is one. It suits the given process
// grid, or else one that splits as many directions as the number of ranks allows.
void selftest_choose_lattice(LatticeSettings *settings, int ranks);

// Collective. Logs a line for each invariant, on the lattice with a TimeBoundary, or with both if
// that is -1. Fails with STATUS_NUMERICAL if any does not hold.
bool selftest_run(Device *device, Lattice lattice, int time_boundary, int colours, Log *log,
                  Error *error);
