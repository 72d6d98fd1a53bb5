// Private to src/device: from source to a built program.
#pragma once

#include "device/private.h"

// Collective. Builds a program or takes it from the disk cache. If the source does not compile,
// prints the compiler's log once and aborts the job. `label` names it in that message.
cl_program program_build(Device *device, const char *label, const char *source, int registers);
