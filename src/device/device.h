// This rank's device, with one in-order queue. A fault of the device is not returned to the caller:
// it prints rank, device and operation, and aborts the job with STATUS_DEVICE.
#pragma once

#include "base/log.h"
#include "comm/comm.h"
#include "device/catalogue.h"

typedef struct Device Device;

// Collective. Gives each rank a device and logs which. The log must outlive it. NULL on failure.
Device *device_open(const Comm *comm, const DeviceSettings *settings, Log *log, Error *error);

// Stand-ins that run nothing and have no memory, but count what is asked of them. Their staging
// memory holds zeros, and reading a buffer changes nothing. The first is for a typical device of
// the wanted type, and the second is like `model`.
Device *device_open_typical(const Comm *comm, const DeviceSettings *settings);
Device *device_open_rehearsal(const Device *model);
bool device_is_rehearsing(const Device *device);

// All buffers must have been released. Accepts NULL.
void device_close(Device *device);

const DeviceInfo *device_info(const Device *device);
const Comm *device_comm(const Device *device);

// Where long work on it shows that it lives. NULL for a stand-in.
Log *device_log(const Device *device);

// The sites that a work-item takes, in kernels that have lanes.
enum { MAX_LANES = 8 };
int device_lanes(const Device *device);
void device_set_lanes(Device *device, bool used);

// Logs each kernel's time and bandwidth so far, if the settings asked for a profile.
void device_log_profile(Device *device, Log *log);

// Waits until all queued work is done.
void device_finish(Device *device);
