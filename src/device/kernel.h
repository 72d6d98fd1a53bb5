// Launching kernels. A kernel is built when first launched, so every launch is collective.
#pragma once

#include "device/buffer.h"

typedef struct {
    const char *name;
    int value;
} Define;

enum { MAX_DEFINES = 12 };

typedef struct {
    const char *file; // relative to kernels/
    const char *name;
    const char *preamble; // #define lines, such as a lattice's; may be NULL
    Define defines[MAX_DEFINES];
    Registers registers;
    int candidate; // among the vendor's controls for those
} Kernel;

// Adds a compile definition.
void kernel_define(Kernel *kernel, const char *name, int value);

// A two-dimensional range. `items` is rounded up to whole work-groups.
typedef struct {
    int items[2], group[2];
    double untouched; // the share of its buffers, for the profile
} Range;

// A buffer, possibly NULL, or else `size` bytes at `value`.
typedef struct {
    const Buffer *buffer;
    const void *value;
    size_t size;
    bool is_updated; // the buffer is both read and written
} Argument;

#define ARG_BUFFER(b) ((Argument){.buffer = (b)})
#define ARG_VALUE(lvalue) ((Argument){.value = &(lvalue), .size = sizeof(lvalue)})
#define ARG_INT(x) ((Argument){.value = &(int){x}, .size = sizeof(int)})
#define ARG_DOUBLE(x) ((Argument){.value = &(double){x}, .size = sizeof(double)})

// Collective. Queues a kernel.
void kernel_launch(Device *device, const Kernel *kernel, Range range, const Argument *arguments,
                   int count);

#define LAUNCH(device, kernel, range, ...)                             \
    kernel_launch(device, &(kernel), range, (Argument[]){__VA_ARGS__}, \
                  (int)(sizeof((Argument[]){__VA_ARGS__}) / sizeof(Argument)))
