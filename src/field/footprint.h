// The device memory and the kernels that some work takes, found by rehearsing it on a stand-in
// device.
#pragma once

#include "field/domain.h"

// What a GPU's driver takes for itself in each process; see docs/performance.md.
enum { DRIVER_BYTES = 570000000 };

typedef struct {
    // Collective. Goes once through each part of the work. All that it reads back is zero.
    void (*rehearse)(Domain *domain, const void *context);
    const void *context;
} Work;

// Collective. Builds its kernels side by side, where there are cores for that. Only for `lqcd`
// itself.
void work_build_kernels(Device *device, const Lattice *lattice, Work work);

// Collective. On a device like `model`. The lattice may be planned for more ranks than there are.
MemoryUse footprint_measure(const Device *model, const Lattice *lattice, Work work);

// Collective. The share of the smallest device, or of its largest buffer, that the work needs.
double footprint_load(const Device *model, const Lattice *lattice, Work work);

// Collective. Whether it would fit beside the buffers that are now in use, on every rank.
bool footprint_fits_on_top(const Domain *domain, Work work);

// Logs what this rank's work has taken so far.
void footprint_log_actual(const Device *device, Log *log);

// Collective. Fails with STATUS_DEVICE, and the number of ranks that would do, if the work does not
// fit on the device of every rank.
bool footprint_check(const Device *device, const Lattice *lattice, Work work, Error *error);

// Collective. Whether a buffer that only saves time would be a small part of every rank's memory.
bool footprint_can_spare(Domain *domain, size_t bytes);
