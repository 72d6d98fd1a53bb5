// Device memory. Released buffers are pooled, so short-lived work space costs nothing.
#pragma once

#include "device/device.h"

typedef struct Buffer Buffer;

// A buffer with undefined content; NULL for 0 bytes.
Buffer *buffer_acquire(Device *device, size_t bytes);

// Queued work may still use the buffer. Accepts NULL.
void buffer_release(Buffer *buffer);

// These return when the transfer is complete.
void buffer_write(Buffer *buffer, size_t offset, size_t bytes, const void *from);
void buffer_read(const Buffer *buffer, size_t offset, size_t bytes, void *to);

// These are queued. A copy needs equal sizes.
void buffer_zero(Buffer *buffer);
void buffer_copy(Buffer *to, const Buffer *from);

// At least `bytes` of pinned host memory for fast transfers, valid until the next call.
void *device_staging(Device *device, size_t bytes);

// Hands pooled buffers back to the driver, and restarts the peaks from what is in use.
void device_trim(Device *device);

// Peaks, in bytes.
typedef struct {
    size_t taken;  // by all buffers, pooled ones included
    size_t needed; // by buffers in use; the pool gives way when memory is short
    size_t largest_buffer;
} MemoryUse;

MemoryUse device_memory_use(const Device *device);
size_t device_bytes_in_use(const Device *device);
