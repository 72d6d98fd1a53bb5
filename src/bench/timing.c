#include "bench/timing.h"

#include <sys/param.h>

#include "base/clock.h"
#include "common/storage.h"
#include "device/kernel.h"

static const double LEAST_SECONDS = 0.2;

double time_work(Device *device, void (*work)(void *context), void *context) {
    work(context);
    device_finish(device);
    for (int calls = 1;; calls *= 2) {
        const double started = clock_seconds();
        for (int i = 0; i < calls; i++)
            work(context);
        device_finish(device);
        double seconds = clock_seconds() - started;
        comm_maximum(device_comm(device), &seconds, 1);
        if (seconds >= LEAST_SECONDS)
            return seconds / calls;
    }
}

typedef struct {
    Device *device;
    Buffer *to, *from;
    int words;
} Copy;

static void copy_once(void *context) {
    const Copy *copy = context;
    const Kernel kernel = {"field/copy.cl", "copy"};
    const Range range = {{copy->words, 1}, {2 * GROUP, 1}};
    LAUNCH(copy->device, kernel, range, ARG_BUFFER(copy->to), ARG_BUFFER(copy->from));
}

double time_copy(Device *device) {
    const DeviceInfo *info = device_info(device);
    size_t bytes = info->is_gpu ? 1 << 30 : 1 << 28;
    while (bytes > MIN(info->largest_buffer_bytes, info->memory_bytes / 4))
        bytes /= 2;
    Copy copy = {device, buffer_acquire(device, bytes), buffer_acquire(device, bytes),
                 (int)(bytes / 16)};
    buffer_zero(copy.from);
    double rate = 2e-9 * (double)bytes / time_work(device, copy_once, &copy);
    buffer_release(copy.to);
    buffer_release(copy.from);
    device_trim(device);
    comm_sum(device_comm(device), &rate, 1);
    return rate;
}
