// Private to src/device.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include "device/kernel.h"

struct Buffer {
    Device *device;
    cl_mem memory;
    size_t bytes;
    Buffer *next; // in the pool
};

// What a program is built from. Its owner frees the source.
typedef struct {
    char *source;
    Controls controls;
} Recipe;

typedef struct Outbox Outbox;
typedef struct Profile Profile;
typedef struct Program Program;
typedef struct Tuning Tuning;
typedef struct BuiltKernel BuiltKernel;

struct Program {
    uint64_t key;
    cl_program handle;
    Recipe recipe; // in a rehearsal, in place of the handle
    Program *next;
};

struct Device {
    const Comm *comm;
    DeviceSettings settings;
    DeviceInfo info;
    Log *log;         // NULL in a rehearsal
    int built;        // programs that were not in the cache
    bool has_refused; // its driver has turned down a control, and the user has been told
    cl_context context;
    cl_command_queue queue;              // NULL in a rehearsal
    cl_command_queue downloads, uploads; // of a relay
    cl_event fork;
    Outbox *outbox;
    Profile *profile; // NULL unless it was asked for

    Buffer *pool; // released buffers, kept for reuse
    size_t held_bytes, used_bytes;
    MemoryUse peak;
    cl_mem staging;
    void *staging_memory;
    size_t staging_bytes;

    bool lists_programs; // though it is a rehearsal
    Program *programs;
    BuiltKernel *kernels;
    Tuning *tunings;
};

// Reports a fault of this rank's device and aborts the job.
PRINTF_LIKE(2) _Noreturn void device_fault(const Device *device, const char *format, ...);

// Faults unless `code` is CL_SUCCESS.
void device_check(const Device *device, cl_int code, const char *operation);

// What tells a kernel from all others in this process, and its whole source, which the caller
// frees.
uint64_t kernel_key(const Kernel *kernel);
char *kernel_source(const Device *device, const Kernel *kernel);

// Counts it in the profile and the log.
void device_add_build_time(Device *device, double seconds);

// The key in the disk cache of what comes from building a source for this device.
uint64_t device_cache_key(const Device *device, const char *source);

// Parts of device_close.
void tunings_close(Device *device);
void buffers_close(Device *device);
void kernels_close(Device *device);
