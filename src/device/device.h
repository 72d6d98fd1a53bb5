// This rank's device, with one in-order queue. A fault of the device is not returned to the caller:
// it prints rank, device and operation, and aborts the job with STATUS_DEVICE.
#pragma once

#include "base/log.h"
#include "comm/comm.h"
#include "device/catalogue.h"

typedef struct Device Device;

// Collective. Gives each rank a device and logs which. NULL on failure.
Device *device_open(const Comm *comm, const DeviceSettings *settings, Log *log, Error *error);

// A stand-in that runs nothing and has no memory, but counts what is asked of it. Its staging
// memory holds zeros, and reading a buffer changes nothing.
Device *device_open_rehearsal(const Comm *comm);
bool device_is_rehearsing(const Device *device);

// All buffers must have been released. Accepts NULL.
void device_close(Device *device);

const DeviceInfo *device_info(const Device *device);
const Comm *device_comm(const Device *device);

// Waits until all queued work is done.
void device_finish(Device *device);
