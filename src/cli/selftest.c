#include "selftest/selftest.h"

#include "cli/command.h"
#include "gauge/action.h"

typedef struct {
    LatticeSettings lattice;
    DeviceSettings device;
    GaugeSettings gauge;
} SelftestSettings;

static const Key GROUP_KEYS[] = {{COLOURS_KEY}, {0}};

static const Key KEYS[] = {
    {KEY(SelftestSettings, lattice, KEY_GROUP), .members = LATTICE_KEYS_SIZE_OPTIONAL},
    {KEY(SelftestSettings, device, KEY_GROUP), .members = DEVICE_KEYS},
    {KEY(SelftestSettings, gauge, KEY_GROUP), .members = GROUP_KEYS},
    {0},
};

enum { MAX_SITES = 1 << 20 }; // every rank holds whole fields for the reference

static bool run(Invocation *invocation, Error *error) {
    SelftestSettings settings = {0};
    if (!input_read(invocation->input, KEYS, &settings, error))
        return false;
    selftest_choose_lattice(&settings.lattice, comm_size(invocation->comm));
    Lattice lattice;
    if (!invocation_plan(invocation, &settings.lattice, &lattice, error))
        return false;
    if (lattice.volume > MAX_SITES)
        return REFUSE(invocation->input, "lattice.size", error,
                      "the selftest takes at most %d sites", MAX_SITES);
    invocation_log_lattice(invocation, &lattice);
    Device *device = invocation_open_device(invocation, &settings.device, error);
    if (!device)
        return false;
    const bool ok = selftest_run(device, lattice, settings.lattice.time_boundary,
                                 settings.gauge.colours, &invocation->log, error);
    invocation_close_device(invocation, device);
    return ok;
}

const Command SELFTEST_COMMAND = {
    .name = "selftest",
    .summary = "Check that this device, driver and process grid compute correctly",
    .takes = TAKES_SET | TAKES_PROFILE,
    .keys = KEYS,
    .run = run,
};
