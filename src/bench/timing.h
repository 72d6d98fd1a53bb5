#pragma once

#include "device/device.h"

// Collective. The mean seconds that `work` keeps the slowest rank's device busy, after a first call
// that builds its kernels, over enough calls to fill a fraction of a second.
double time_work(Device *device, void (*work)(void *context), void *context);

// Collective. GB/s read plus written by a plain copy that no cache can hold, summed over ranks.
double time_copy(Device *device);
