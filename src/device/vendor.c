#include "device/vendor.h"

#include <stdio.h>
#include <string.h>

// AMD's compiler pairs floats into vectors, which saves instructions and costs registers. Its
// driver hands what follows -Wb, to LLVM.
#define NO_PAIRS "-Wb,-slp-threshold=9999"

// Intel's threads then have twice the registers, and half as many fit on a core.
#define LARGE_FILE "-cl-intel-256-GRF-per-thread"

// kernels/common/controls.cl turns these into attributes.
#define WAVES(count) "-DWAVES=" #count
#define SUB_GROUP "-DSUB_GROUP=16"

// For each need, the controls that the tuner starts from, and perhaps others to try.
typedef struct {
    Controls first, second;
} Candidates;

// A SIMD unit has 512 registers for each work-item of its waves.
static const Candidates ON_AMD[NEED_COUNT] = {
    [NEED_UNKNOWN] = {{{NO_PAIRS}}, {{NO_PAIRS, WAVES(2)}}},
    [NEED_128] = {{{NO_PAIRS, WAVES(4)}}, {{WAVES(4)}}},
    [NEED_168] = {{{NO_PAIRS, WAVES(3)}}, {{WAVES(2)}}},
    [NEED_256] = {{{NO_PAIRS, WAVES(2)}}, {{NO_PAIRS, WAVES(3)}}},
};

// In a sub-group of 16, a work-item has 128 registers, or 256 with the large file.
static const Candidates ON_INTEL[NEED_COUNT] = {
    [NEED_UNKNOWN] = {{{SUB_GROUP}}, {{SUB_GROUP, LARGE_FILE}}},
    [NEED_128] = {{{SUB_GROUP}}, {{SUB_GROUP, LARGE_FILE}}},
    [NEED_168] = {{{SUB_GROUP, LARGE_FILE}}},
    [NEED_256] = {{{SUB_GROUP, LARGE_FILE}}},
};

typedef struct {
    const char *name;
    uint32_t id;
    const char *platform; // a part of its name, since other drivers also serve these GPUs
    bool needs_stages;
    const char *limit; // the option that takes Registers.few, as the second candidate
    const Candidates *candidates;
} Entry;

static const Entry VENDORS[VENDOR_COUNT] = {
    [VENDOR_NONE] = {"none"},
    [VENDOR_NVIDIA] = {"NVIDIA", 0x10de, "NVIDIA", .limit = "-cl-nv-maxrregcount"},
    [VENDOR_AMD] = {"AMD", 0x1002, "AMD", .needs_stages = true, .candidates = ON_AMD},
    [VENDOR_INTEL] = {"Intel", 0x8086, "Intel", .needs_stages = true, .candidates = ON_INTEL},
};

const char *vendor_name(Vendor vendor) {
    return VENDORS[vendor].name;
}

Vendor vendor_of(uint32_t id, const char *platform) {
    for (Vendor vendor = VENDOR_NONE + 1; vendor < VENDOR_COUNT; vendor++)
        if (VENDORS[vendor].id == id && strstr(platform, VENDORS[vendor].platform))
            return vendor;
    return VENDOR_NONE;
}

bool vendor_needs_stages(Vendor vendor) {
    return VENDORS[vendor].needs_stages;
}

int vendor_candidates(Vendor vendor, Registers registers) {
    const Entry *entry = &VENDORS[vendor];
    if (entry->limit)
        return registers.few ? 2 : 1;
    return entry->candidates && entry->candidates[registers.need].second.options[0][0] ? 2 : 1;
}

Controls vendor_controls(Vendor vendor, Registers registers, int candidate) {
    const Entry *entry = &VENDORS[vendor];
    if (entry->candidates) {
        const Candidates *own = &entry->candidates[registers.need];
        return candidate ? own->second : own->first;
    }
    Controls controls = {0};
    if (entry->limit && candidate)
        snprintf(controls.options[0], sizeof controls.options[0], "%s=%d", entry->limit,
                 registers.few);
    return controls;
}
