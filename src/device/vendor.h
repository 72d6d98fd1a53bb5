// What differs between the compilers of GPU vendors: the build options that steer a kernel's use of
// registers. None of them changes a bit of a result.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// The first is for CPUs and for all other compilers, which get no such options.
typedef enum { VENDOR_NONE, VENDOR_NVIDIA, VENDOR_AMD, VENDOR_INTEL, VENDOR_COUNT } Vendor;

const char *vendor_name(Vendor vendor);

// Of a GPU with this PCI vendor number, on the OpenCL platform of this name.
Vendor vendor_of(uint32_t id, const char *platform);

// Whether its compiler needs the hops of kernels/common/staging.cl.
bool vendor_needs_stages(Vendor vendor);

// How many 32-bit registers a work-item needs so as not to spill.
typedef enum { NEED_UNKNOWN, NEED_128, NEED_168, NEED_256, NEED_COUNT } RegisterNeed;

typedef struct {
    RegisterNeed need;
    int few; // a tighter limit that is worth a trial on NVIDIA's GPUs; or 0
} Registers;

// Build options, of which the unused ones are empty.
enum { MAX_CONTROLS = 2 };
typedef struct {
    char options[MAX_CONTROLS][40];
} Controls;

// How many sets of controls are worth a trial, and one of them. Untuned kernels take the first.
int vendor_candidates(Vendor vendor, Registers registers);
Controls vendor_controls(Vendor vendor, Registers registers, int candidate);
