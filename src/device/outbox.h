// Private to src/device: shared memory for outgoing halos, which every device on the host can reach
// at full speed.
#pragma once

#include "comm/shared.h"
#include "device/private.h"

// Collective. With segments of at least `bytes`, or else NULL on all ranks: if device.shared_memory
// is off, if no ranks share a host, and with a notice if there is too little of it, or if a driver
// copies the `sample`, of so many bytes, slowly into it.
const SharedMemory *outbox_of(Device *device, const Buffer *sample, size_t bytes);

// Part of device_close.
void outbox_close(Device *device);
