// Private to src/device: from source to a built program.
#pragma once

#include "device/private.h"

// Collective. Builds a program or takes it from the disk cache. If the source does not compile,
// prints the compiler's log once and aborts the job. `label` names it in that message. Controls
// that the driver refuses are left out.
cl_program program_build(Device *device, const char *label, Recipe recipe);

// All build options of a program with these controls. The caller frees them.
char *program_options(Controls controls);

bool program_is_cached(const Device *device, Recipe recipe);

// Builds a program for the caches alone, ours and the driver's. A failure is left to program_build.
void program_put_in_cache(Device *device, Recipe recipe);

// Tells the user once that building has begun, and from then on that it goes on.
void program_announce(Device *device);
