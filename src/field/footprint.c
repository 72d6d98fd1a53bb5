#include "field/footprint.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "device/builders.h"

// Of the smallest device.
typedef struct {
    double memory, largest_buffer;
} Capacity;

static void rehearse_on(Device *rehearsal, const Lattice *lattice, Work work) {
    Domain *domain = domain_create(rehearsal, lattice);
    work.rehearse(domain, work.context);
    domain_destroy(domain);
}

MemoryUse footprint_measure(const Device *model, const Lattice *lattice, Work work) {
    Device *rehearsal = device_open_rehearsal(model);
    rehearse_on(rehearsal, lattice, work);
    const MemoryUse use = device_memory_use(rehearsal);
    device_close(rehearsal);
    return use;
}

void work_build_kernels(Device *device, const Lattice *lattice, Work work) {
    Device *rehearsal = builders_open_rehearsal(device);
    if (!rehearsal)
        return;
    rehearse_on(rehearsal, lattice, work);
    builders_run(device, rehearsal);
    device_close(rehearsal);
}

void footprint_log_actual(const Device *device, Log *log) {
    log_line(log, "device memory per rank: %s",
             text_size((double)device_memory_use(device).taken).text);
}

static Capacity capacity_of(const Device *device) {
    const DeviceInfo *info = device_info(device);
    const double usable = fmax(1, (double)info->memory_bytes - (info->is_gpu ? DRIVER_BYTES : 0));
    double negated[] = {-usable, -(double)info->largest_buffer_bytes};
    comm_maximum(device_comm(device), negated, 2);
    return (Capacity){-negated[0], -negated[1]};
}

double footprint_load(const Device *model, const Lattice *lattice, Work work) {
    const Capacity capacity = capacity_of(model);
    const MemoryUse use = footprint_measure(model, lattice, work);
    return fmax((double)use.needed / capacity.memory,
                (double)use.largest_buffer / capacity.largest_buffer);
}

bool footprint_fits_on_top(const Domain *domain, Work work) {
    const double in_use = (double)device_bytes_in_use(domain->device);
    const double load = in_use / capacity_of(domain->device).memory +
                        footprint_load(domain->device, &domain->lattice, work);
    return !comm_any(domain->comm, load > 1);
}

bool footprint_can_spare(Domain *domain, size_t bytes) {
    if (domain->spare_bytes == 0) {
        const Capacity capacity = capacity_of(domain->device);
        domain->spare_bytes = fmin(capacity.memory / 8, capacity.largest_buffer);
    }
    return (double)bytes <= domain->spare_bytes;
}

// A rank's share falls no faster than 1 / ranks, which bounds each next try. 0 if none would do.
static int ranks_that_fit(const Device *device, Lattice lattice, Work work) {
    LatticeSettings settings = {.reach = lattice.reach};
    memcpy(settings.size, lattice.size, sizeof settings.size);
    Error ignored;
    for (int ranks = lattice_ranks(&lattice); ranks;) {
        const double excess = footprint_load(device, &lattice, work);
        if (excess <= 1)
            return ranks;
        ranks = lattice_fewest_ranks(settings.size, settings.reach, ceil(ranks * excess));
        if (ranks)
            lattice_plan(&lattice, &settings, ranks, 0, &ignored);
    }
    return 0;
}

bool footprint_check(const Device *device, const Lattice *lattice, Work work, Error *error) {
    if (footprint_load(device, lattice, work) <= 1)
        return true;
    const Capacity capacity = capacity_of(device);
    const MemoryUse use = footprint_measure(device, lattice, work);
    const int ranks = ranks_that_fit(device, *lattice, work);
    char *advice = ranks ? text_format("%d ranks with such a device each would do", ranks)
                         : text_format("%s", "no number of ranks would do");
    if (capacity.memory <= 1)
        error_set(error, STATUS_DEVICE,
                  "a GPU's driver alone takes %s, and this one has less memory; %s",
                  text_size(DRIVER_BYTES).text, advice);
    else if ((double)use.needed > capacity.memory)
        error_set(error, STATUS_DEVICE, "each rank needs %s of device memory, and has %s; %s",
                  text_size((double)use.needed).text, text_size(capacity.memory).text, advice);
    else
        error_set(error, STATUS_DEVICE,
                  "a field needs %s, and the device's largest buffer is %s; %s",
                  text_size((double)use.largest_buffer).text,
                  text_size(capacity.largest_buffer).text, advice);
    free(advice);
    return false;
}
