// Choosing, opening and closing a device. It puts together the other files of src/device, none of
// which calls it.
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "device/outbox.h"
#include "device/profile.h"

static const double TYPICAL_GIGABYTES = 80;

typedef struct {
    char host[128];
    DeviceInfo info;
    Twins twins;
} Placement;

static bool choose(Placement *placement, const Comm *comm, DeviceType type, Error *error) {
    Catalogue catalogue = catalogue_scan();
    const DeviceInfo *chosen = catalogue_choose(&catalogue, type, comm_host_rank(comm), error);
    const bool ok = chosen != NULL;
    if (ok) {
        placement->info = *chosen;
        placement->twins = catalogue_twins(&catalogue, chosen);
    }
    gethostname(placement->host, sizeof placement->host - 1);
    free(catalogue.devices);
    return ok || FAIL_WITHIN(error, "rank %d on %s", comm_rank(comm), placement->host);
}

// GPUs that a rank sees side by side differ even if their identities do not. A lone GPU without an
// identity is taken to be the one that a launcher has set aside for this rank.
static bool share_gpu(const Placement *a, const Placement *b) {
    const GpuIdentity *identity = &a->info.identity;
    return a->info.is_gpu && b->info.is_gpu && strcmp(a->host, b->host) == 0 &&
           identities_are_equal(identity, &b->info.identity) && a->twins.place == b->twins.place &&
           (identity_is_known(identity) || a->twins.count > 1);
}

// Collective. Ranks build and tune their kernels together, so unlike devices must take the same
// paths.
static DeviceInfo agreed_info(const Comm *comm, const Placement *all) {
    const Placement *own = &all[comm_rank(comm)];
    DeviceInfo info = own->info;
    for (const Placement *other = all; other < all + comm_size(comm); other++) {
        info.is_gpu |= other->info.is_gpu;
        info.is_shared |= other != own && share_gpu(own, other);
        if (other->info.vendor != own->info.vendor)
            info.vendor = VENDOR_NONE;
    }
    info.is_shared = comm_any(comm, info.is_shared);
    return info;
}

static void log_placements(const Comm *comm, const Placement *all, DeviceType type, Log *log) {
    bool on_cpu = false;
    for (int rank = 0; rank < comm_size(comm); rank++) {
        const DeviceInfo *info = &all[rank].info;
        log_line(log, "rank %d  host %s  %s %s", rank, all[rank].host, info->is_gpu ? "GPU" : "CPU",
                 info->name);
        on_cpu |= !info->is_gpu;
    }
    if (on_cpu && type == DEVICE_AUTO)
        log_notice(log, "no usable GPU was found, so this runs on a CPU");
}

static bool create_queue(Device *device, Error *error) {
    cl_device_id id = device->info.handle;
    cl_int code = CL_SUCCESS;
    device->context = clCreateContext(NULL, 1, &id, NULL, NULL, &code);
    if (code == CL_SUCCESS)
        device->downloads = clCreateCommandQueue(device->context, id, 0, &code);
    if (code == CL_SUCCESS)
        device->uploads = clCreateCommandQueue(device->context, id, 0, &code);
    if (code == CL_SUCCESS)
        device->queue = clCreateCommandQueue(
            device->context, id, device->profile ? CL_QUEUE_PROFILING_ENABLE : 0, &code);
    return code == CL_SUCCESS ||
           FAIL(error, STATUS_DEVICE, "rank %d cannot open %s: OpenCL error %d",
                comm_rank(device->comm), device->info.name, code);
}

static Device *create(const Comm *comm, const DeviceSettings *settings, DeviceInfo info) {
    Device *device = allocate(1, sizeof *device);
    info.memory_bytes = (uint64_t)fmin((double)info.memory_bytes, 1e9 * settings->memory);
    *device = (Device){.comm = comm, .settings = *settings, .info = info};
    return device;
}

Device *device_open(const Comm *comm, const DeviceSettings *settings, Log *log, Error *error) {
    Placement placement = {0};
    if (!comm_agree(comm, choose(&placement, comm, settings->type, error), error))
        return NULL;
    Placement *all = comm_gather(comm, &placement, sizeof placement);
    log_placements(comm, all, settings->type, log);
    Device *device = create(comm, settings, agreed_info(comm, all));
    free(all);
    if (device->info.is_shared)
        log_notice(log, "a host has more ranks than GPUs that they can see, so ranks share a GPU");
    device->log = log;
    device->profile = settings->profile ? profile_create() : NULL;
    if (comm_agree(comm, create_queue(device, error), error))
        return device;
    device_close(device);
    return NULL;
}

Device *device_open_typical(const Comm *comm, const DeviceSettings *settings) {
    const bool is_gpu = settings->type != DEVICE_CPU;
    const uint64_t bytes =
        (uint64_t)(1e9 * (isnan(settings->memory) ? TYPICAL_GIGABYTES : settings->memory));
    return create(comm, settings,
                  (DeviceInfo){.is_gpu = is_gpu,
                               .vendor = is_gpu ? VENDOR_NVIDIA : VENDOR_NONE,
                               .memory_bytes = bytes,
                               .largest_buffer_bytes = bytes});
}

Device *device_open_rehearsal(const Device *model) {
    return create(model->comm, &model->settings, model->info);
}

void device_close(Device *device) {
    if (!device)
        return;
    outbox_close(device);
    buffers_close(device);
    tunings_close(device);
    profile_destroy(device->profile);
    if (device->fork)
        clReleaseEvent(device->fork);
    if (device->downloads)
        clReleaseCommandQueue(device->downloads);
    if (device->uploads)
        clReleaseCommandQueue(device->uploads);
    device_finish(device);
    kernels_close(device);
    if (device->queue)
        clReleaseCommandQueue(device->queue);
    if (device->context)
        clReleaseContext(device->context);
    free(device);
}
