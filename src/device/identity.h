// Telling GPUs apart, whichever of them a launcher lets each rank see.
#pragma once

#include <stdbool.h>

// Text that is alike for one GPU in all processes of a host. A part is empty if the driver does not
// tell it. The tiles or slices of a card may have one PCI address, and differ only in their UUID.
typedef struct {
    char uuid[33], address[24];
} GpuIdentity;

// Of a cl_device_id.
GpuIdentity gpu_identity(void *device);

bool identity_is_known(const GpuIdentity *identity);
bool identities_are_equal(const GpuIdentity *a, const GpuIdentity *b);
