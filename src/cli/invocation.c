#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/files.h"
#include "base/text.h"
#include "cli/command.h"

static bool read_text(const char *path, char **text, size_t *size, Error *error) {
    if (!path) {
        *text = text_format("%s", "");
        return true;
    }
    if (file_read(path, INPUT_MAX_BYTES, text, size, error))
        return true;
    struct stat status; // a file that is there and out of reach is no fault of the user's
    if (error_is_damage(error) || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        error->status = STATUS_INPUT;
    return false;
}

bool invocation_load_input(Invocation *invocation, const char *path, Error *error) {
    const Comm *comm = invocation->comm;
    const Arguments *arguments = &invocation->arguments;
    char *text = NULL;
    size_t size = 0;
    if (!comm_agree(comm, !comm_is_root(comm) || read_text(path, &text, &size, error), error))
        return false;
    comm_broadcast_text(comm, &text, &size);
    invocation->input = input_parse(path ? path : "settings", text, size, error);
    free(text);
    bool ok = invocation->input != NULL;
    if (ok)
        input_address_user(invocation->input, &invocation->log, invocation->commands);
    for (int i = 0; ok && i < arguments->override_count; i++)
        ok = input_override(invocation->input, arguments->overrides[i], error);
    return ok;
}

static int ranks_to_plan(const Invocation *invocation, const LatticeSettings *settings) {
    const Arguments *arguments = &invocation->arguments;
    if (arguments->ranks)
        return arguments->ranks;
    if (!arguments->dry_run || comm_size(invocation->comm) > 1)
        return comm_size(invocation->comm);
    const int *grid = settings->grid;
    const double in_grid = (double)grid[0] * grid[1] * grid[2] * grid[3];
    return (int)fmax(1, in_grid ? fmin(in_grid, MAX_RANKS)
                                : lattice_fewest_ranks(settings->size, settings->reach, 1));
}

bool invocation_plan(const Invocation *invocation, const LatticeSettings *settings,
                     Lattice *lattice, Error *error) {
    if (!input_fits_dimensions(invocation->input, dimensions_of(settings->size), error))
        return false;
    Error cause;
    return lattice_plan(lattice, settings, ranks_to_plan(invocation, settings),
                        comm_rank(invocation->comm), &cause) ||
           REFUSE(invocation->input, settings->grid[0] ? "lattice.grid" : "lattice.size", error,
                  "%s", cause.text);
}

void invocation_log_lattice(Invocation *invocation, const Lattice *lattice) {
    const int *size = lattice->size, *shape = lattice->grid.shape;
    log_line(&invocation->log, "%slattice %s%s on the process grid [%s]",
             invocation->arguments.dry_run ? "# " : "", text_directions(size, size, "x").text,
             lattice->is_open ? ", open in time," : "", text_directions(shape, size, ", ").text);
}

Device *invocation_open_device(Invocation *invocation, const DeviceSettings *settings,
                               Error *error) {
    DeviceSettings own = *settings;
    own.profile = invocation->arguments.profile;
    return device_open(invocation->comm, &own, &invocation->log, error);
}

bool invocation_prepare(Device *device, const Lattice *lattice, Work work, Error *error) {
    if (!footprint_check(device, lattice, work, error))
        return false;
    work_build_kernels(device, lattice, work);
    return true;
}

void invocation_close_device(Invocation *invocation, Device *device) {
    fflush(stdout);
    device_log_profile(device, &(Log){invocation->log.stream ? stderr : NULL});
    device_close(device);
}

static bool fits(const Comm *comm, const DeviceSettings *settings, const Lattice *lattice,
                 Work work, Error *error) {
    Device *typical = device_open_typical(comm, settings);
    const bool ok = footprint_check(typical, lattice, work, error);
    device_close(typical);
    return ok;
}

// Under "auto" the job may get a CPU, which keeps no share for a driver.
bool invocation_foresee_memory(Invocation *invocation, const DeviceSettings *settings,
                               const Lattice *lattice, Work work, Error *error) {
    const Comm *comm = invocation->comm;
    Log *log = &invocation->log;
    Device *typical = device_open_typical(comm, settings);
    const MemoryUse use = footprint_measure(typical, lattice, work);
    device_close(typical);
    log_line(log, "# ranks: %d", lattice_ranks(lattice));
    log_line(log, "# device memory per rank: %s", text_size((double)use.taken).text);
    log_line(log, "# on a GPU, with its driver's share: %s",
             text_size((double)use.taken + DRIVER_BYTES).text);
    if (fits(comm, settings, lattice, work, error))
        return true;
    DeviceSettings as_cpu = *settings;
    as_cpu.type = DEVICE_CPU;
    if (isnan(settings->memory))
        log_notice(log, "on a typical device this job would fail: %s; device.memory states yours",
                   error->text);
    else if (settings->type == DEVICE_AUTO && fits(comm, &as_cpu, lattice, work, &(Error){0}))
        log_notice(log, "on a GPU this job would fail: %s", error->text);
    else
        return false;
    return true;
}
