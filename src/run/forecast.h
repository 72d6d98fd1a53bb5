// What a run will take, known without a device.
#pragma once

#include "field/footprint.h"
#include "run/settings.h"

// Collective. Settles what use the run makes of the multigrid on such a device. It comes first.
void forecast_multigrid(const Device *device, const Lattice *lattice, RunSettings *settings);

// After that, gives a notice if the input has a threshold that will not be used.
void forecast_doubt_threshold(const RunSettings *settings, const Input *input);

// Its work, for the memory that it takes. The settings must outlive the result.
Work forecast_work(const RunSettings *settings);

// Collective. The columns that its online measurements solve at once.
int forecast_online_batch(const Domain *domain, const RunSettings *settings);

// The bytes of one saved state, and of the whole directory at the end.
double forecast_state_bytes(const RunSettings *settings);
double forecast_disk_bytes(const RunSettings *settings);
