// Parts of a buffer pass through the host into the same places of a buffer on other ranks.
#pragma once

#include "device/buffer.h"

// A part that goes to one rank while the same part comes from another.
typedef struct {
    size_t start, bytes;
    int to, from;
} Route;

// A relay runs beside the queue: it waits only for what was queued before the last fork, and later
// work must touch neither buffer.
void device_fork(Device *device);

// Collective. At most 128 routes follow each other without gaps, and pair up between ranks by their
// index. All are in flight at once. It returns when they are complete.
void buffer_relay(Buffer *to, const Buffer *from, const Route *routes, int count);

// Collective. Changes the key device.shared_memory.
void device_set_shared_memory(Device *device, bool used);
