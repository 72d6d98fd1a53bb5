// What a run will take, known without a device.
#pragma once

#include "field/footprint.h"
#include "run/settings.h"

// Its work, for the memory that it takes. The settings must outlive the result.
Work forecast_work(const RunSettings *settings);

// Collective. The columns that its online measurements solve at once.
int forecast_online_batch(const Domain *domain, const RunSettings *settings);

// The bytes of one saved state, and of the whole directory at the end.
double forecast_state_bytes(const RunSettings *settings);
double forecast_disk_bytes(const RunSettings *settings);
