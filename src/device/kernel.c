#include "device/kernel.h"

#include <assert.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/text.h"
#include "device/private.h"
#include "device/program.h"
#include "device/sources.h"

struct Program {
    uint64_t key;
    cl_program handle;
    Program *next;
};

struct BuiltKernel {
    uint64_t key;
    cl_kernel handle;
    BuiltKernel *next;
};

void kernel_define(Kernel *kernel, const char *name, int value) {
    int count = 0;
    while (count < MAX_DEFINES && kernel->defines[count].name)
        count++;
    assert(count < MAX_DEFINES);
    kernel->defines[count] = (Define){name, value};
}

static uint64_t program_key(const Kernel *kernel) {
    uint64_t hash = text_hash(HASH_START, kernel->file);
    hash = text_hash(hash, kernel->preamble ? kernel->preamble : "");
    for (int i = 0; i < MAX_DEFINES && kernel->defines[i].name; i++)
        hash = text_hash(hash + (uint64_t)kernel->defines[i].value, kernel->defines[i].name);
    return hash;
}

static char *program_source(const Device *device, const Kernel *kernel) {
    TextBuilder source;
    text_begin(&source);
    fprintf(source.stream, "#define NVIDIA %d\n", device->info.is_nvidia);
    fputs(kernel->preamble ? kernel->preamble : "", source.stream);
    for (int i = 0; i < MAX_DEFINES && kernel->defines[i].name; i++)
        fprintf(source.stream, "#define %s %d\n", kernel->defines[i].name,
                kernel->defines[i].value);
    sources_expand(source.stream, kernel->file);
    return text_end(&source);
}

static cl_program find_program(Device *device, const Kernel *kernel, uint64_t key) {
    for (const Program *program = device->programs; program; program = program->next)
        if (program->key == key)
            return program->handle;
    char *source = program_source(device, kernel);
    Program *program = allocate(1, sizeof *program);
    *program = (Program){key, program_build(device, kernel->file, source), device->programs};
    device->programs = program;
    free(source);
    return program->handle;
}

static cl_kernel find_kernel(Device *device, const Kernel *kernel) {
    const uint64_t program = program_key(kernel), key = text_hash(program, kernel->name);
    for (const BuiltKernel *built = device->kernels; built; built = built->next)
        if (built->key == key)
            return built->handle;
    cl_int code = CL_SUCCESS;
    cl_kernel handle = clCreateKernel(find_program(device, kernel, program), kernel->name, &code);
    device_check(device, code, kernel->name);
    BuiltKernel *built = allocate(1, sizeof *built);
    *built = (BuiltKernel){key, handle, device->kernels};
    device->kernels = built;
    return handle;
}

static cl_int set_argument(cl_kernel kernel, cl_uint index, const Argument *argument) {
    if (argument->value)
        return clSetKernelArg(kernel, index, argument->size, argument->value);
    cl_mem memory = argument->buffer ? argument->buffer->memory : NULL;
    return clSetKernelArg(kernel, index, sizeof(cl_mem), &memory);
}

void kernel_launch(Device *device, const Kernel *kernel, Range range, const Argument *arguments,
                   int count) {
    if (device_is_rehearsing(device))
        return;
    cl_kernel handle = find_kernel(device, kernel);
    for (int i = 0; i < count; i++)
        device_check(device, set_argument(handle, (cl_uint)i, &arguments[i]), kernel->name);
    size_t items[2], group[2];
    for (int d = 0; d < 2; d++) {
        group[d] = (size_t)range.group[d];
        items[d] = ((size_t)range.items[d] + group[d] - 1) / group[d] * group[d];
    }
    const cl_int code =
        clEnqueueNDRangeKernel(device->queue, handle, 2, NULL, items, group, 0, NULL, NULL);
    device_check(device, code, kernel->name);
}

void kernels_close(Device *device) {
    for (BuiltKernel *built = device->kernels, *next; built; built = next) {
        next = built->next;
        clReleaseKernel(built->handle);
        free(built);
    }
    for (Program *program = device->programs, *next; program; program = next) {
        next = program->next;
        clReleaseProgram(program->handle);
        free(program);
    }
}
