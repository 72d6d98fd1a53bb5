// Choosing, opening and closing a device. It puts together the other files of src/device, none of
// which calls it.
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/memory.h"
#include "device/profile.h"

static const double TYPICAL_GIGABYTES = 80;

typedef struct {
    char host[128];
    DeviceInfo info;
    bool shares_gpu;
} Placement;

static bool choose(Placement *placement, const Comm *comm, DeviceType type, Error *error) {
    Catalogue catalogue = catalogue_scan();
    const int turn = comm_host_rank(comm);
    const DeviceInfo *chosen = catalogue_choose(&catalogue, type, turn, error);
    const bool ok = chosen != NULL;
    if (ok) {
        placement->info = *chosen;
        // A launcher that shows each rank only its own GPU says so in the environment.
        placement->shares_gpu = chosen->is_gpu && turn > 0 && !getenv("CUDA_VISIBLE_DEVICES") &&
                                !getenv("ROCR_VISIBLE_DEVICES") &&
                                chosen == catalogue_choose(&catalogue, type, 0, error);
    }
    gethostname(placement->host, sizeof placement->host - 1);
    free(catalogue.devices);
    return ok || FAIL_WITHIN(error, "rank %d on %s", comm_rank(comm), placement->host);
}

static void log_placements(const Comm *comm, const Placement *own, DeviceType type, Log *log) {
    Placement *all = comm_gather(comm, own, sizeof *own);
    bool on_cpu = false, shared = false;
    for (int rank = 0; rank < comm_size(comm); rank++) {
        const DeviceInfo *info = &all[rank].info;
        log_line(log, "rank %d  host %s  %s %s", rank, all[rank].host, info->is_gpu ? "GPU" : "CPU",
                 info->name);
        on_cpu |= !info->is_gpu;
        shared |= all[rank].shares_gpu;
    }
    if (on_cpu && type == DEVICE_AUTO)
        log_notice(log, "no usable GPU was found, so this runs on a CPU");
    if (shared)
        log_notice(log, "a host has more ranks than GPUs, so ranks share a GPU");
    free(all);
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
    log_placements(comm, &placement, settings->type, log);
    // Ranks build and tune their kernels together, so unlike devices must take the same paths.
    placement.info.is_gpu = comm_any(comm, placement.info.is_gpu);
    placement.info.is_nvidia = !comm_any(comm, !placement.info.is_nvidia);
    placement.info.is_shared = comm_any(comm, placement.shares_gpu);
    Device *device = create(comm, settings, placement.info);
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
                               .is_nvidia = is_gpu,
                               .memory_bytes = bytes,
                               .largest_buffer_bytes = bytes});
}

Device *device_open_rehearsal(const Device *model) {
    return create(model->comm, &model->settings, model->info);
}

void device_close(Device *device) {
    if (!device)
        return;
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
