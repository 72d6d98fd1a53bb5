#include "device/catalogue.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "device/private.h"

enum { MAX_PLATFORMS = 16, MAX_DEVICES = 64 };

static const char *const DEVICE_TYPES[] = {"auto", "gpu", "cpu", NULL};

const Key DEVICE_KEYS[] = {
    {KEY(DeviceSettings, type, KEY_CHOICE), .choices = DEVICE_TYPES, .fallback = "\"auto\"",
     .help = "the kind of device"},
    {KEY(DeviceSettings, memory, KEY_REAL), .min = 1e-6, .max = 1e6, .optional = true,
     .help = "the most GB for a rank and its driver; if absent all, and 80 in a dry run"},
    {KEY(DeviceSettings, tuning, KEY_INT), .min = 1, .max = 1000, .optional = true,
     .help = "launch kernels in the way with this number, in place of the fastest"},
    {KEY(DeviceSettings, builders, KEY_INT), .min = 1, .max = MAX_BUILDERS, .optional = true,
     .help = "the processes on a host that build kernels side by side; chosen if absent"},
    {KEY(DeviceSettings, lanes, KEY_BOOL), .fallback = "true",
     .help = "whether a CPU works on eight sites at once"},
    {KEY(DeviceSettings, shared_memory, KEY_BOOL), .fallback = "true",
     .help = "whether ranks on one host pass large halos through shared memory"},
    {0},
};

#define QUERY(id, what, value) clGetDeviceInfo(id, what, sizeof(value), &(value), NULL)

static DeviceInfo describe(cl_platform_id platform, cl_device_id id) {
    DeviceInfo info = {.handle = id};
    cl_device_type type = 0;
    cl_device_fp_config double_support = 0;
    cl_uint vendor = 0, units = 0;
    clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof info.platform, info.platform, NULL);
    QUERY(id, CL_DEVICE_NAME, info.name);
    QUERY(id, CL_DRIVER_VERSION, info.driver);
    QUERY(id, CL_DEVICE_GLOBAL_MEM_SIZE, info.memory_bytes);
    QUERY(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE, info.largest_buffer_bytes);
    QUERY(id, CL_DEVICE_TYPE, type);
    QUERY(id, CL_DEVICE_DOUBLE_FP_CONFIG, double_support);
    QUERY(id, CL_DEVICE_VENDOR_ID, vendor);
    QUERY(id, CL_DEVICE_MAX_COMPUTE_UNITS, units);
    info.is_gpu = type & CL_DEVICE_TYPE_GPU;
    info.has_double = double_support != 0;
    info.vendor = info.is_gpu ? vendor_of(vendor, info.platform) : VENDOR_NONE;
    info.identity = gpu_identity(id);
    info.compute_units = (int)units;
    return info;
}

static void scan_platform(Catalogue *catalogue, cl_platform_id platform) {
    cl_device_id ids[MAX_DEVICES];
    cl_uint count = 0;
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MAX_DEVICES, ids, &count) != CL_SUCCESS)
        return;
    for (cl_uint i = 0; i < count && i < MAX_DEVICES; i++)
        catalogue->devices[catalogue->count++] = describe(platform, ids[i]);
}

Catalogue catalogue_scan(void) {
    setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", false); // or PoCL compiles each kernel twice
    Catalogue catalogue = {allocate((size_t)MAX_PLATFORMS * MAX_DEVICES, sizeof(DeviceInfo)), 0};
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count = 0;
    if (clGetPlatformIDs(MAX_PLATFORMS, platforms, &count) != CL_SUCCESS)
        return catalogue;
    for (cl_uint i = 0; i < count && i < MAX_PLATFORMS; i++)
        scan_platform(&catalogue, platforms[i]);
    return catalogue;
}

// Counts within the first platform that has such devices, since a second may list the same ones.
static const DeviceInfo *take_turn(const Catalogue *catalogue, bool gpu, int turn) {
    const DeviceInfo *usable[MAX_DEVICES];
    int count = 0;
    for (int i = 0; i < catalogue->count && count < MAX_DEVICES; i++) {
        const DeviceInfo *info = &catalogue->devices[i];
        if (info->has_double && info->is_gpu == gpu &&
            (count == 0 || strcmp(info->platform, usable[0]->platform) == 0))
            usable[count++] = info;
    }
    return count ? usable[turn % count] : NULL;
}

static void refuse(const Catalogue *catalogue, DeviceType type, Error *error) {
    TextBuilder builder;
    text_begin(&builder);
    for (int i = 0; i < catalogue->count; i++) {
        const DeviceInfo *info = &catalogue->devices[i];
        fprintf(builder.stream, "%s%s (%s%s)", i ? ", " : "", info->name,
                info->is_gpu ? "GPU" : "CPU", info->has_double ? "" : ", no double precision");
    }
    if (catalogue->count == 0)
        fputs("none. Install your GPU's OpenCL driver, or PoCL for the CPU", builder.stream);
    char *found = text_end(&builder);
    static const char *const WANTED[] = {"device", "GPU", "CPU"};
    error_set(error, STATUS_DEVICE, "no usable OpenCL %s; found %s", WANTED[type], found);
    free(found);
}

const DeviceInfo *catalogue_choose(const Catalogue *catalogue, DeviceType type, int host_rank,
                                   Error *error) {
    const DeviceInfo *chosen = type == DEVICE_CPU ? NULL : take_turn(catalogue, true, host_rank);
    if (!chosen && type != DEVICE_GPU)
        chosen = take_turn(catalogue, false, host_rank);
    if (!chosen)
        refuse(catalogue, type, error);
    return chosen;
}

Twins catalogue_twins(const Catalogue *catalogue, const DeviceInfo *own) {
    Twins twins = {0};
    for (int i = 0; i < catalogue->count; i++) {
        const DeviceInfo *info = &catalogue->devices[i];
        if (info == own)
            twins.place = twins.count;
        twins.count += info->has_double && info->is_gpu == own->is_gpu &&
                       strcmp(info->platform, own->platform) == 0 &&
                       identities_are_equal(&info->identity, &own->identity);
    }
    return twins;
}
