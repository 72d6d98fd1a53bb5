// Choosing among ways to launch a kernel by timing them. All ways must give the same bits, so real
// work can serve as the trials. Choices are cached on disk, by device, driver and source.
// All calls are collective, and all ranks choose alike.
#pragma once

#include "device/kernel.h"

// Only the first two may choose among programs.
enum { TUNING_AXES = 4, BUILDING_AXES = 2 };

// An index along each axis.
typedef struct {
    int of[TUNING_AXES];
} Choice;

typedef struct Tuning Tuning;

// The tuning of a kernel over a range, which has `counts` candidates along the axes. They are tried
// one axis after another, from the choice of all zeros. It lives as long as the device.
Tuning *tuning_of(Device *device, const Kernel *kernel, const int items[2], Choice counts);

bool tuning_is_settled(const Tuning *tuning);

// The choice to use next.
Choice tuning_choice(const Tuning *tuning);

// Until the tuning is settled, these time the work between them as a trial of that choice.
void tuning_begin(Tuning *tuning);
void tuning_end(Tuning *tuning);
