// Private to src/device: where the time goes, by the device's own clock.
#pragma once

#include "device/private.h"

Profile *profile_create(void);

// Accepts NULL.
void profile_destroy(Profile *profile);

// Where an operation of the main queue should leave its event; NULL if nothing is profiled.
cl_event *profile_event(Device *device, const char *name, double bytes);

// Counts time that the host spent on building kernels.
void profile_add_build(Device *device, double seconds);
