// Private to src/device.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include "device/buffer.h"
#include "device/device.h"

struct Buffer {
    Device *device;
    cl_mem memory;
    size_t bytes;
    Buffer *next; // in the pool
};

typedef struct Program Program;
typedef struct BuiltKernel BuiltKernel;

struct Device {
    const Comm *comm;
    DeviceInfo info;
    cl_context context;
    cl_command_queue queue; // NULL in a rehearsal

    Buffer *pool; // released buffers, kept for reuse
    size_t held_bytes, used_bytes;
    MemoryUse peak;
    cl_mem staging;
    void *staging_memory;
    size_t staging_bytes;

    Program *programs;
    BuiltKernel *kernels;
};

// Reports a fault of this rank's device and aborts the job.
PRINTF_LIKE(2) _Noreturn void device_fault(const Device *device, const char *format, ...);

// Faults unless `code` is CL_SUCCESS.
void device_check(const Device *device, cl_int code, const char *operation);

// Parts of device_close.
void buffers_close(Device *device);
void kernels_close(Device *device);
