#include "device/kernel.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/text.h"
#include "device/profile.h"
#include "device/program.h"
#include "device/sources.h"

struct BuiltKernel {
    uint64_t key;
    cl_kernel handle;
    char label[48]; // in a profile
    BuiltKernel *next;
};

void kernel_define(Kernel *kernel, const char *name, int value) {
    int count = 0;
    while (count < MAX_DEFINES && kernel->defines[count].name)
        count++;
    assert(count < MAX_DEFINES);
    kernel->defines[count] = (Define){name, value};
}

// Each launch hashes its kernel's texts, so this takes eight bytes at a time.
static uint64_t mix(uint64_t hash, const char *text) {
    const size_t length = strlen(text);
    for (size_t done = 0; done <= length; done += sizeof hash) {
        uint64_t word = 0;
        if (done + sizeof word <= length)
            memcpy(&word, text + done, sizeof word);
        else
            for (size_t i = done; i < length; i++)
                word = word << 8 | (unsigned char)text[i];
        hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
        hash ^= hash >> 29;
    }
    return hash;
}

static uint64_t program_key(const Kernel *kernel) {
    uint64_t hash = mix(mix(HASH_START, kernel->file), kernel->preamble ? kernel->preamble : "");
    for (int i = 0; i < MAX_DEFINES && kernel->defines[i].name; i++)
        hash = mix(hash, kernel->defines[i].name) + (uint64_t)kernel->defines[i].value;
    const int steering[] = {(int)kernel->registers.need, kernel->registers.few, kernel->candidate};
    for (int i = 0; i < COUNT_OF(steering); i++)
        hash = mix(hash, "") + (uint64_t)steering[i];
    return hash;
}

uint64_t kernel_key(const Kernel *kernel) {
    return mix(mix(program_key(kernel), ""), kernel->name);
}

char *kernel_source(const Device *device, const Kernel *kernel) {
    TextBuilder source;
    text_begin(&source);
    fprintf(source.stream, "#define GPU %d\n#define NVIDIA %d\n", device->info.is_gpu,
            device->info.vendor == VENDOR_NVIDIA);
    fputs(kernel->preamble ? kernel->preamble : "", source.stream);
    for (int i = 0; i < MAX_DEFINES && kernel->defines[i].name; i++)
        fprintf(source.stream, "#define %s %d\n", kernel->defines[i].name,
                kernel->defines[i].value);
    sources_expand(source.stream, "common/controls.cl");
    sources_expand(source.stream, kernel->file);
    return text_end(&source);
}

static cl_program find_program(Device *device, const Kernel *kernel) {
    const uint64_t key = program_key(kernel);
    for (const Program *program = device->programs; program; program = program->next)
        if (program->key == key)
            return program->handle;
    const double started = clock_seconds();
    const Controls controls =
        vendor_controls(device->info.vendor, kernel->registers, kernel->candidate);
    Program *program = allocate(1, sizeof *program);
    *program = (Program){key, .recipe = {kernel_source(device, kernel), controls},
                         .next = device->programs};
    device->programs = program;
    if (device_is_rehearsing(device))
        return NULL;
    program->handle = program_build(device, kernel->file, program->recipe);
    device_add_build_time(device, clock_seconds() - started);
    free(program->recipe.source);
    program->recipe.source = NULL;
    return program->handle;
}

void device_add_build_time(Device *device, double seconds) {
    profile_add_build(device, seconds);
    device->log->build_seconds += seconds;
}

static void set_label(BuiltKernel *built, const Kernel *kernel) {
    int length = snprintf(built->label, sizeof built->label, "%s", kernel->name);
    for (const Define *d = kernel->defines; d < kernel->defines + MAX_DEFINES && d->name; d++) {
        char *rest = built->label + length;
        if (strcmp(d->name, "BITS") == 0 && d->value < 64)
            length += snprintf(rest, sizeof built->label - length, ", %d bit", d->value);
        else if (strcmp(d->name, "WITH_GHOSTS") == 0 && d->value)
            length += snprintf(rest, sizeof built->label - length, ", boundary");
    }
}

static const BuiltKernel *find_kernel(Device *device, const Kernel *kernel) {
    const uint64_t key = kernel_key(kernel);
    for (const BuiltKernel *built = device->kernels; built; built = built->next)
        if (built->key == key)
            return built;
    cl_program program = find_program(device, kernel);
    cl_int code = CL_SUCCESS;
    BuiltKernel *built = allocate(1, sizeof *built);
    *built =
        (BuiltKernel){key, clCreateKernel(program, kernel->name, &code), .next = device->kernels};
    device_check(device, code, kernel->name);
    set_label(built, kernel);
    return device->kernels = built;
}

static cl_int set_argument(cl_kernel kernel, cl_uint index, const Argument *argument) {
    if (argument->value)
        return clSetKernelArg(kernel, index, argument->size, argument->value);
    cl_mem memory = argument->buffer ? argument->buffer->memory : NULL;
    return clSetKernelArg(kernel, index, sizeof(cl_mem), &memory);
}

void kernel_launch(Device *device, const Kernel *kernel, Range range, const Argument *arguments,
                   int count) {
    if (device->lists_programs)
        find_program(device, kernel);
    if (device_is_rehearsing(device))
        return;
    const BuiltKernel *built = find_kernel(device, kernel);
    size_t bytes = 0;
    for (int i = 0; i < count; i++) {
        device_check(device, set_argument(built->handle, (cl_uint)i, &arguments[i]), kernel->name);
        bytes += arguments[i].buffer ? arguments[i].buffer->bytes << arguments[i].is_updated : 0;
    }
    size_t items[2], group[2];
    for (int d = 0; d < 2; d++) {
        group[d] = (size_t)range.group[d];
        items[d] = ((size_t)range.items[d] + group[d] - 1) / group[d] * group[d];
    }
    cl_event *event = profile_event(device, built->label, (double)bytes * (1 - range.untouched));
    const cl_int code =
        clEnqueueNDRangeKernel(device->queue, built->handle, 2, NULL, items, group, 0, NULL, event);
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
        if (program->handle)
            clReleaseProgram(program->handle);
        free(program->recipe.source);
        free(program);
    }
}
