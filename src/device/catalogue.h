// The OpenCL devices that this process can see, and the choice among them.
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "config/schema.h"
#include "device/identity.h"
#include "device/vendor.h"

typedef enum { DEVICE_AUTO, DEVICE_GPU, DEVICE_CPU } DeviceType;

enum { MAX_BUILDERS = 64 };

typedef struct {
    DeviceType type;
    double memory; // in GB; NaN for all of it
    int tuning;    // 0 to choose by timing
    int builders;  // 0 to choose by the cores
    bool lanes, shared_memory;
    bool profile; // from the command line
} DeviceSettings;

extern const Key DEVICE_KEYS[];

typedef struct {
    void *handle;
    char name[256], platform[128], driver[256];
    GpuIdentity identity;
    Vendor vendor;
    bool is_gpu, has_double;
    bool is_shared; // of an open device: some ranks of the job take the same GPU
    int compute_units;
    uint64_t memory_bytes, largest_buffer_bytes;
} DeviceInfo;

typedef struct {
    DeviceInfo *devices; // the caller frees it
    int count;
} Catalogue;

// All devices of all platforms, in the loader's order.
Catalogue catalogue_scan(void);

// The device for the `host_rank`-th rank of a host. Ranks take turns over the usable devices of
// the wanted type, and DEVICE_AUTO means GPUs if there are any. NULL, with STATUS_DEVICE and a
// list of what was found, if none fits.
const DeviceInfo *catalogue_choose(const Catalogue *catalogue, DeviceType type, int host_rank,
                                   Error *error);

// Of the catalogue's devices that are like `own` and have its identity: how many there are, and the
// place of `own` among them.
typedef struct {
    int count, place;
} Twins;

Twins catalogue_twins(const Catalogue *catalogue, const DeviceInfo *own);
