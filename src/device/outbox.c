#include "device/outbox.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/memory.h"

// Of the extension cl_nv_create_buffer.
enum { MEM_LOCATION_HOST_NV = 1, MEM_PINNED_NV = 2 };
typedef cl_mem CreateBufferNv(cl_context context, cl_mem_flags flags, cl_bitfield own_flags,
                              size_t size, void *memory, cl_int *code);

// Pageable memory takes about five times as long as pinned, and then a copy by MPI is cheaper.
enum { TRIALS = 3 };
static const double SLOWEST = 2;

struct Outbox {
    SharedMemory memory; // without segments once it is known to be of no use
    cl_mem *pins;        // by rank
};

static CreateBufferNv *find_nvidias_call(const Device *device) {
    cl_platform_id platform = NULL;
    clGetDeviceInfo(device->info.handle, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform,
                    NULL);
    const union {
        void *address;
        CreateBufferNv *call;
    } found = {clGetExtensionFunctionAddressForPlatform(platform, "clCreateBufferNV")};
    return found.call;
}

// OpenCL has no call that pins memory, but drivers do so for a buffer that uses it. NULL if
// refused.
static cl_mem pin(const Device *device, char *segment, size_t bytes) {
    CreateBufferNv *create =
        device->info.vendor == VENDOR_NVIDIA ? find_nvidias_call(device) : NULL;
    cl_mem buffer =
        create ? create(device->context, CL_MEM_USE_HOST_PTR, MEM_LOCATION_HOST_NV | MEM_PINNED_NV,
                        bytes, segment, NULL)
               : clCreateBuffer(device->context, CL_MEM_USE_HOST_PTR, bytes, segment, NULL);
    if (buffer)
        clEnqueueMapBuffer(device->downloads, buffer, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, 0,
                           bytes, 0, NULL, NULL, NULL);
    return buffer;
}

static void release(Device *device) {
    Outbox *outbox = device->outbox;
    for (int rank = 0; outbox->pins && rank < outbox->memory.ranks; rank++) {
        if (!outbox->pins[rank])
            continue;
        clEnqueueUnmapMemObject(device->downloads, outbox->pins[rank],
                                outbox->memory.segments[rank], 0, NULL, NULL);
        clReleaseMemObject(outbox->pins[rank]);
    }
    clFinish(device->downloads);
    free(outbox->pins);
    outbox->pins = NULL;
    shared_memory_destroy(&outbox->memory);
}

static double seconds_to_read(const Buffer *sample, size_t bytes, void *to) {
    double least = INFINITY;
    for (int i = 0; i < TRIALS; i++) {
        const double started = clock_seconds();
        buffer_read(sample, 0, bytes, to);
        least = fmin(least, clock_seconds() - started);
    }
    return least;
}

static bool pin_all(Device *device, const Buffer *sample, size_t bytes) {
    Outbox *outbox = device->outbox;
    const SharedMemory *memory = &outbox->memory;
    outbox->pins = allocate((size_t)memory->ranks, sizeof(cl_mem));
    for (int rank = 0; rank < memory->ranks; rank++)
        if (memory->segments[rank])
            outbox->pins[rank] = pin(device, memory->segments[rank], memory->bytes);
    return seconds_to_read(sample, bytes, memory->segments[comm_rank(device->comm)]) <=
           SLOWEST * seconds_to_read(sample, bytes, device_staging(device, bytes));
}

static void make(Device *device, const Buffer *sample, size_t bytes) {
    SharedMemory *memory = &device->outbox->memory;
    release(device);
    *memory = shared_memory_create(device->comm, roundup(bytes, 1 << 20));
    if (memory->segments &&
        comm_any(device->comm, device->info.is_gpu && !pin_all(device, sample, bytes)))
        release(device);
}

const SharedMemory *outbox_of(Device *device, const Buffer *sample, size_t bytes) {
    if (!device->settings.shared_memory)
        return NULL;
    const bool is_first = !device->outbox;
    if (is_first)
        device->outbox = allocate(1, sizeof *device->outbox);
    const SharedMemory *memory = &device->outbox->memory;
    if (is_first || (memory->segments && memory->bytes < bytes))
        make(device, sample, bytes);
    return memory->segments ? memory : NULL;
}

void outbox_close(Device *device) {
    if (device->outbox)
        release(device);
    free(device->outbox);
}
