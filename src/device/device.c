// What all files of src/device build on: faults, and the facts about an open device.
#include <stdarg.h>

#include "device/private.h"

void device_fault(const Device *device, const char *format, ...) {
    Error error;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error.text, sizeof error.text, format, arguments);
    va_end(arguments);
    fprintf(stderr, "lqcd: error: rank %d on %s: %s\n", comm_rank(device->comm), device->info.name,
            error.text);
    comm_abort(device->comm, STATUS_DEVICE);
}

void device_check(const Device *device, cl_int code, const char *operation) {
    if (code == CL_MEM_OBJECT_ALLOCATION_FAILURE)
        device_fault(device, "out of device memory in %s, with %.2f GB allocated; use more ranks",
                     operation, 1e-9 * (double)device->held_bytes);
    if (code != CL_SUCCESS)
        device_fault(device, "%s failed with OpenCL error %d", operation, code);
}

bool device_is_rehearsing(const Device *device) {
    return !device->queue;
}

const DeviceInfo *device_info(const Device *device) {
    return &device->info;
}

const Comm *device_comm(const Device *device) {
    return device->comm;
}

Log *device_log(const Device *device) {
    return device->log;
}

int device_lanes(const Device *device) {
    return device->settings.lanes && !device->info.is_gpu ? MAX_LANES : 1;
}

void device_set_lanes(Device *device, bool used) {
    device->settings.lanes = used;
}

void device_finish(Device *device) {
    if (device->queue)
        device_check(device, clFinish(device->queue), "waiting for queued work");
}
