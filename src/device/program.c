#include "device/program.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/progress.h"
#include "base/text.h"
#include "device/cache.h"

char *program_options(Controls controls) {
    TextBuilder options;
    text_begin(&options);
    fputs("-cl-std=CL1.2 -w", options.stream);
    for (int i = 0; i < MAX_CONTROLS; i++)
        if (controls.options[i][0])
            fprintf(options.stream, " %s", controls.options[i]);
    return text_end(&options);
}

uint64_t device_cache_key(const Device *device, const char *source) {
    const DeviceInfo *info = &device->info;
    const char *parts[] = {info->platform, info->name, info->driver, source};
    uint64_t key = HASH_START;
    for (int i = 0; i < COUNT_OF(parts); i++)
        key = text_hash(key, parts[i]);
    return key;
}

static uint64_t key_of(const Device *device, Recipe recipe) {
    char *options = program_options(recipe.controls);
    const uint64_t key = text_hash(device_cache_key(device, recipe.source), options);
    free(options);
    return key;
}

// What a program is made from: a binary of the cache if there is one, or else its source.
typedef struct {
    const char *source;
    const unsigned char *binary;
    size_t size;
} Material;

static cl_program create(const Device *device, Material from) {
    cl_device_id id = device->info.handle;
    if (from.binary)
        return clCreateProgramWithBinary(device->context, 1, &id, &from.size, &from.binary, NULL,
                                         NULL);
    cl_int code = CL_SUCCESS;
    cl_program program = clCreateProgramWithSource(device->context, 1, &from.source, NULL, &code);
    device_check(device, code, "creating a program");
    return program;
}

static void take_log(const Device *device, cl_program program, cl_int code, Error *error) {
    size_t size = 0;
    clGetProgramBuildInfo(program, device->info.handle, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = allocate(size + 1, 1);
    clGetProgramBuildInfo(program, device->info.handle, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    error_set(error, STATUS_DEVICE, "OpenCL error %d on %s:\n%s", code, device->info.name, log);
    free(log);
}

// Each attempt has a new program, since PoCL can crash on one that has failed before.
static cl_program attempt(const Device *device, Material from, Controls controls, Error *error) {
    cl_program program = create(device, from);
    if (!program)
        return NULL;
    cl_device_id id = device->info.handle;
    char *options = program_options(controls);
    const cl_int code = clBuildProgram(program, 1, &id, options, NULL, NULL);
    free(options);
    if (code == CL_SUCCESS)
        return program;
    if (!from.binary)
        take_log(device, program, code, error);
    clReleaseProgram(program);
    return NULL;
}

// Empties those whose bit is set in `dropped`. False if one of them was empty already.
static bool drop(Controls *controls, int dropped) {
    for (int i = 0; i < MAX_CONTROLS; i++) {
        if (!(dropped >> i & 1))
            continue;
        if (!controls->options[i][0])
            return false;
        controls->options[i][0] = '\0';
    }
    return true;
}

static void report_refusal(Device *device, Controls wanted, int dropped) {
    for (int i = 0; device->log && !device->has_refused && i < MAX_CONTROLS; i++)
        if (dropped >> i & 1)
            log_notice(device->log,
                       "the driver refuses the build option %s, so kernels may be slower",
                       wanted.options[i]);
    device->has_refused |= dropped != 0;
}

// Drivers do not say which option they refuse, so this tries ever fewer controls.
static cl_program compile(Device *device, Material from, Controls controls, Error *error) {
    for (int dropped = 0; dropped < 1 << MAX_CONTROLS; dropped++) {
        Controls kept = controls;
        cl_program program = drop(&kept, dropped) ? attempt(device, from, kept, error) : NULL;
        if (program) {
            report_refusal(device, controls, dropped);
            return program;
        }
    }
    return NULL;
}

static cl_program from_cache(Device *device, uint64_t key, Recipe recipe) {
    size_t size = 0;
    unsigned char *binary = cache_load(key, &size);
    const Material from = {.binary = binary, .size = size};
    cl_program program = binary ? compile(device, from, recipe.controls, &(Error){0}) : NULL;
    free(binary);
    return program;
}

static cl_program from_source(Device *device, Recipe recipe, Error *error) {
    return compile(device, (Material){recipe.source}, recipe.controls, error);
}

// While another process builds the same program, PoCL may leave the bitcode out of a binary, and it
// would abort every job that loads that.
static bool is_whole(const unsigned char *binary, size_t size) {
    static const char MAGIC[] = "poclbin", BITCODE[] = "program.bc";
    return size < sizeof MAGIC || memcmp(binary, MAGIC, strlen(MAGIC)) != 0 ||
           memmem(binary, size, BITCODE, strlen(BITCODE));
}

static void to_cache(cl_program program, uint64_t key) {
    size_t size = 0;
    if (clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL) || !size)
        return;
    unsigned char *binary = allocate(size, 1);
    if (clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL) ==
            CL_SUCCESS &&
        is_whole(binary, size))
        cache_store(key, binary, size);
    free(binary);
}

bool program_is_cached(const Device *device, Recipe recipe) {
    unsigned char *binary = cache_load(key_of(device, recipe), &(size_t){0});
    const bool is_cached = binary;
    free(binary);
    return is_cached;
}

void program_put_in_cache(Device *device, Recipe recipe) {
    const uint64_t key = key_of(device, recipe);
    cl_program program = from_source(device, recipe, &(Error){0});
    if (!program)
        return;
    to_cache(program, key);
    clReleaseProgram(program);
    if ((program = from_cache(device, key, recipe)))
        clReleaseProgram(program);
}

void program_announce(Device *device) {
    if (device->built++ == 0)
        log_line(device->log, "building kernels for this device and lattice, which takes a while; "
                              "later jobs find them in the cache");
    progress_heartbeat(device->log, "building kernels, %d programs so far", device->built - 1);
}

static cl_program obtain(Device *device, Recipe recipe, Error *error) {
    const uint64_t key = key_of(device, recipe);
    cl_program program = from_cache(device, key, recipe);
    if (program)
        return program;
    program_announce(device);
    if ((program = from_source(device, recipe, error)))
        to_cache(program, key);
    return program;
}

cl_program program_build(Device *device, const char *label, Recipe recipe) {
    const Comm *comm = device->comm;
    cl_program program = NULL;
    Error error = {0};
    // One rank of each host goes first, so that the others find its work in the cache.
    const bool leads = comm_host_rank(comm) == 0;
    for (int round = 0; round < 2; round++) {
        const bool my_turn = leads == (round == 0);
        if (my_turn)
            program = obtain(device, recipe, &error);
        comm_rest(comm);
        if (comm_agree(comm, !my_turn || program, &error))
            continue;
        if (comm_is_root(comm))
            fprintf(stderr, "lqcd: error: cannot build %s: %s\n", label, error.text);
        comm_agree(comm, true, &error); // nobody aborts before that is printed
        comm_abort(comm, STATUS_DEVICE);
    }
    return program;
}
