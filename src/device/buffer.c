#include <assert.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/memory.h"
#include "device/profile.h"

static void empty_pool(Device *device) {
    while (device->pool) {
        Buffer *buffer = device->pool;
        device->pool = buffer->next;
        device->held_bytes -= buffer->bytes;
        if (buffer->memory)
            clReleaseMemObject(buffer->memory);
        free(buffer);
    }
}

void device_trim(Device *device) {
    device_finish(device);
    empty_pool(device);
    device->peak = (MemoryUse){device->held_bytes, device->used_bytes};
}

MemoryUse device_memory_use(const Device *device) {
    return device->peak;
}

size_t device_bytes_in_use(const Device *device) {
    return device->used_bytes;
}

static void make_room(Device *device, size_t bytes) {
    const DeviceInfo *info = &device->info;
    if (device->held_bytes + bytes > info->memory_bytes / 8 * 7) {
        device_finish(device);
        empty_pool(device);
    }
    if (device_is_rehearsing(device))
        return;
    if (bytes > info->largest_buffer_bytes)
        device_fault(device,
                     "a field needs %zu bytes and the largest buffer is %zu; use more ranks", bytes,
                     (size_t)info->largest_buffer_bytes);
    if (device->held_bytes + bytes > info->memory_bytes)
        device_fault(device,
                     "the fields need over %zu bytes and the device has %zu; use more ranks",
                     device->held_bytes + bytes, (size_t)info->memory_bytes);
}

static Buffer *take_pooled(Device *device, size_t bytes) {
    for (Buffer **link = &device->pool; *link; link = &(*link)->next) {
        Buffer *pooled = *link;
        if (pooled->bytes == bytes) {
            *link = pooled->next;
            return pooled;
        }
    }
    return NULL;
}

static Buffer *create(Device *device, size_t bytes) {
    make_room(device, bytes);
    Buffer *buffer = allocate(1, sizeof *buffer);
    *buffer = (Buffer){device, .bytes = bytes};
    cl_int code = CL_SUCCESS;
    if (!device_is_rehearsing(device))
        buffer->memory = clCreateBuffer(device->context, CL_MEM_READ_WRITE, bytes, NULL, &code);
    device_check(device, code, "allocating a buffer");
    device->held_bytes += bytes;
    return buffer;
}

Buffer *buffer_acquire(Device *device, size_t bytes) {
    if (bytes == 0)
        return NULL;
    Buffer *buffer = take_pooled(device, bytes);
    if (!buffer)
        buffer = create(device, bytes);
    device->used_bytes += bytes;
    const MemoryUse peak = device->peak;
    device->peak =
        (MemoryUse){MAX(peak.taken, device->held_bytes), MAX(peak.needed, device->used_bytes),
                    MAX(peak.largest_buffer, bytes)};
    return buffer;
}

void buffer_release(Buffer *buffer) {
    if (!buffer)
        return;
    buffer->device->used_bytes -= buffer->bytes;
    buffer->next = buffer->device->pool;
    buffer->device->pool = buffer;
}

void buffer_write(Buffer *buffer, size_t offset, size_t bytes, const void *from) {
    if (!buffer->memory)
        return;
    const cl_int code =
        clEnqueueWriteBuffer(buffer->device->queue, buffer->memory, CL_TRUE, offset, bytes, from, 0,
                             NULL, profile_event(buffer->device, "(to the device)", (double)bytes));
    device_check(buffer->device, code, "writing a buffer");
}

void buffer_read(const Buffer *buffer, size_t offset, size_t bytes, void *to) {
    if (!buffer->memory)
        return;
    const cl_int code =
        clEnqueueReadBuffer(buffer->device->queue, buffer->memory, CL_TRUE, offset, bytes, to, 0,
                            NULL, profile_event(buffer->device, "(to the host)", (double)bytes));
    device_check(buffer->device, code, "reading a buffer");
}

void buffer_zero(Buffer *buffer) {
    if (!buffer->memory)
        return;
    const cl_uint zero = 0;
    const cl_int code = clEnqueueFillBuffer(
        buffer->device->queue, buffer->memory, &zero, sizeof zero, 0, buffer->bytes, 0, NULL,
        profile_event(buffer->device, "(clear)", (double)buffer->bytes));
    device_check(buffer->device, code, "clearing a buffer");
}

void buffer_copy(Buffer *to, const Buffer *from) {
    assert(to->bytes == from->bytes);
    if (!to->memory)
        return;
    const cl_int code =
        clEnqueueCopyBuffer(to->device->queue, from->memory, to->memory, 0, 0, to->bytes, 0, NULL,
                            profile_event(to->device, "(copy)", 2.0 * (double)to->bytes));
    device_check(to->device, code, "copying a buffer");
}

static void release_staging(Device *device) {
    if (!device->staging) {
        free(device->staging_memory);
        return;
    }
    clEnqueueUnmapMemObject(device->queue, device->staging, device->staging_memory, 0, NULL, NULL);
    clReleaseMemObject(device->staging);
}

void *device_staging(Device *device, size_t bytes) {
    if (bytes <= device->staging_bytes)
        return device->staging_memory;
    release_staging(device);
    device->staging_bytes = bytes;
    if (device_is_rehearsing(device))
        return device->staging_memory = allocate(bytes, 1);
    cl_int code = CL_SUCCESS;
    device->staging = clCreateBuffer(device->context, CL_MEM_ALLOC_HOST_PTR, bytes, NULL, &code);
    device_check(device, code, "allocating pinned memory");
    device->staging_memory =
        clEnqueueMapBuffer(device->queue, device->staging, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                           bytes, 0, NULL, NULL, &code);
    device_check(device, code, "mapping pinned memory");
    return device->staging_memory;
}

void buffers_close(Device *device) {
    release_staging(device);
    empty_pool(device);
}
