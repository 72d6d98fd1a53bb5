#include "device/builders.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/cores.h"
#include "base/memory.h"
#include "device/cache.h"
#include "device/program.h"

// Each builder opens the device, which takes about as long as one program and some of its memory.
enum { FEWEST_CORES = 4, MOST_BUILDERS = 8, PROGRAMS_FOR_A_BUILDER = 2 };

static int most_builders(const Device *device) {
    if (device->settings.builders)
        return device->settings.builders;
    return cores_available() < FEWEST_CORES ? 1 : MIN(MOST_BUILDERS, cores_available());
}

Device *builders_open_rehearsal(const Device *device) {
    const bool has_builders = comm_host_rank(device->comm) == 0 && most_builders(device) > 1;
    if (!comm_any(device->comm, has_builders))
        return NULL;
    Device *rehearsal = device_open_rehearsal(device);
    rehearsal->lists_programs = has_builders;
    return rehearsal;
}

// A builder's work is the type of its device, and then for each program its controls and its
// source, which ends in a NUL.
static void write_work(FILE *work, DeviceType type, const Recipe *recipes, int count, int stride) {
    fwrite(&type, sizeof type, 1, work);
    for (int i = 0; i < count; i += stride) {
        fwrite(&recipes[i].controls, sizeof recipes[i].controls, 1, work);
        fprintf(work, "%s%c", recipes[i].source, '\0');
    }
}

void builder_main(void) {
    DeviceType type = DEVICE_AUTO;
    if (fread(&type, sizeof type, 1, stdin) != 1)
        return;
    Catalogue catalogue = catalogue_scan();
    const DeviceInfo *info = catalogue_choose(&catalogue, type, 0, &(Error){0});
    Device device = {.info = info ? *info : (DeviceInfo){0}};
    free(catalogue.devices);
    cl_device_id id = device.info.handle;
    if (!id || !(device.context = clCreateContext(NULL, 1, &id, NULL, NULL, NULL)))
        return;
    Recipe recipe = {0};
    size_t room = 0;
    while (fread(&recipe.controls, sizeof recipe.controls, 1, stdin) == 1 &&
           getdelim(&recipe.source, &room, '\0', stdin) > 0)
        program_put_in_cache(&device, recipe);
    free(recipe.source);
    clReleaseContext(device.context);
}

// For every `stride`-th recipe. Returns its process, or 0.
static pid_t start_builder(const Device *device, const Recipe *recipes, int count, int stride) {
    FILE *work = tmpfile();
    if (!work)
        return 0;
    write_work(work, device->settings.type, recipes, count, stride);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(work), STDIN_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    pid_t builder = 0;
    const bool ok = fseek(work, 0, SEEK_SET) == 0 &&
                    posix_spawn(&builder, "/proc/self/exe", &actions, NULL,
                                (char *[]){"lqcd", BUILDER_ARGUMENT, NULL}, environ) == 0;
    posix_spawn_file_actions_destroy(&actions);
    fclose(work);
    return ok ? builder : 0;
}

static void build_missing(Device *device, const Program *programs) {
    Recipe *recipes = NULL;
    int count = 0;
    for (const Program *program = programs; program; program = program->next) {
        if (program_is_cached(device, program->recipe))
            continue;
        recipes = reallocate(recipes, (size_t)count + 1, sizeof *recipes);
        recipes[count++] = program->recipe;
    }
    const int builders = MIN(most_builders(device), count / PROGRAMS_FOR_A_BUILDER);
    pid_t processes[MAX_BUILDERS] = {0};
    if (builders > 1 && cache_is_writable()) {
        program_announce(device);
        for (int i = 0; i < builders; i++)
            processes[i] = start_builder(device, recipes + i, count - i, builders);
    }
    for (int i = 0; i < builders; i++)
        while (processes[i] && waitpid(processes[i], NULL, 0) < 0 && errno == EINTR)
            continue;
    free(recipes);
}

void builders_run(Device *device, const Device *rehearsal) {
    const double started = clock_seconds();
    build_missing(device, rehearsal->programs);
    comm_rest(device->comm);
    device_add_build_time(device, clock_seconds() - started);
}
