#include "device/vendor.h"

#include <stdio.h>
#include <string.h>

// AMD's compiler pairs floats into vectors, which keeps many more of them alive. Its driver hands
// what follows -Wb, to LLVM.
#define NO_PAIRS "-Wb,-slp-threshold=9999"

// Intel's threads then have twice the registers, and half as many fit on a core.
#define LARGE_FILE "-cl-intel-256-GRF-per-thread"

// kernels/common/controls.cl turns these into attributes.
#define WAVES(count) "-DWAVES=" #count
#define SUB_GROUP "-DSUB_GROUP=16"

enum { CANDIDATES = 2 };

typedef struct {
    const char *name;
    uint32_t id;
    const char *platform; // a part of its name, since other drivers also serve these GPUs
    bool needs_stages;
    const char *limit;    // the option that takes Registers.few, as the second candidate
    Controls candidates[NEED_COUNT][CANDIDATES];
} Entry;

static const Entry VENDORS[VENDOR_COUNT] = {
    [VENDOR_NONE] = {"none"},
    [VENDOR_NVIDIA] = {"NVIDIA", 0x10de, "NVIDIA", .limit = "-cl-nv-maxrregcount"},
    [VENDOR_AMD] = {"AMD", 0x1002, "AMD", .needs_stages = true,
                    .candidates = {[NEED_UNKNOWN] = {{{NO_PAIRS}}, {{NO_PAIRS, WAVES(2)}}},
                                   [NEED_128] = {{{NO_PAIRS, WAVES(3)}}, {{NO_PAIRS, WAVES(4)}}},
                                   [NEED_168] = {{{NO_PAIRS, WAVES(3)}}, {{NO_PAIRS}}},
                                   [NEED_256] = {{{NO_PAIRS, WAVES(2)}}, {{NO_PAIRS}}}}},
    [VENDOR_INTEL] = {"Intel", 0x8086, "Intel", .needs_stages = true,
                      .candidates = {[NEED_UNKNOWN] = {{{SUB_GROUP}}, {{SUB_GROUP, LARGE_FILE}}},
                                     [NEED_128] = {{{SUB_GROUP}}, {{SUB_GROUP, LARGE_FILE}}},
                                     [NEED_168] = {{{SUB_GROUP, LARGE_FILE}}, {{SUB_GROUP}}},
                                     [NEED_256] = {{{SUB_GROUP, LARGE_FILE}}, {{SUB_GROUP}}}}},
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
    return entry->candidates[registers.need][1].options[0][0] ? 2 : 1;
}

Controls vendor_controls(Vendor vendor, Registers registers, int candidate) {
    const Entry *entry = &VENDORS[vendor];
    Controls controls = entry->candidates[registers.need][candidate];
    if (entry->limit && candidate)
        snprintf(controls.options[0], sizeof controls.options[0], "%s=%d", entry->limit,
                 registers.few);
    return controls;
}
