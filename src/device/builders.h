// Building a job's programs side by side, before it needs them. Drivers compile only one program
// at a time in a process, so the builders are further processes of this executable. They only fill
// the disk cache: whatever they miss, the job builds itself.
#pragma once

#include "device/device.h"

// The one argument that makes the executable a builder.
#define BUILDER_ARGUMENT "--build-kernels"

// Collective. NULL if the device is to have no builders. Else a stand-in like it, which lists the
// programs of all that is launched on it.
Device *builders_open_rehearsal(const Device *device);

// Collective. Builds those of the listed programs that are not yet in the cache.
void builders_run(Device *device, const Device *rehearsal);

// What a builder does. It reads its work from standard input, and needs no MPI.
void builder_main(void);
