#include <stdlib.h>
#include <string.h>

#include "cli/command.h"
#include "config/format.h"
#include "measure/invert.h"

static bool plan_all(Invocation *invocation, const InvertSettings *settings,
                     const Configurations *found, Error *error) {
    Lattice lattice = {0};
    for (int i = 0; i < found->count; i++) {
        const Configuration *item = &found->items[i];
        if (memcmp(lattice.size, item->header.size, sizeof lattice.size) == 0)
            continue;
        if (!invert_plan(&lattice, settings, item, invocation->comm, invocation->input, error))
            return false;
        invocation_log_lattice(invocation, &lattice);
    }
    return found->count > 0 || FAIL_LOGGED(error, STATUS_FILE);
}

static bool run_on_device(Invocation *invocation, const InvertSettings *settings,
                          const char *resolved, const Configurations *found, Error *error) {
    Device *device = device_open(invocation->comm, &settings->device, &invocation->log, error);
    if (!device)
        return false;
    const Provenance provenance = {input_text(invocation->input), resolved,
                                   device_info(device)->name};
    const InvertJob job = {settings,    found,  invocation->input,
                           &provenance, device, &invocation->log};
    const bool ok = invert_run(&job, error);
    device_close(device);
    return ok;
}

static bool dry_run(Log *log, const char *resolved, const Configurations *found, Error *error) {
    log_line(log, "# %d readable configurations\n%s", found->count, resolved);
    return !found->unreadable || FAIL_LOGGED(error, STATUS_FILE);
}

static bool run(Invocation *invocation, Error *error) {
    InvertSettings settings;
    if (!invert_settings_read(&settings, invocation->input, error))
        return false;
    Configurations found;
    char *resolved = settings_format(INVERT_KEYS, &settings);
    const bool ok = configurations_find(&found, invocation->comm, settings.configurations,
                                        settings.configuration_count, invocation->input,
                                        &invocation->log, error) &&
                    plan_all(invocation, &settings, &found, error) &&
                    (invocation->arguments.dry_run
                         ? dry_run(&invocation->log, resolved, &found, error)
                         : run_on_device(invocation, &settings, resolved, &found, error));
    free(resolved);
    configurations_destroy(&found);
    return ok;
}

const Command INVERT_COMMAND = {"invert",
                                "Compute propagators and pion correlators on configurations",
                                TAKES_FILE | TAKES_SET | TAKES_DRY_RUN, INVERT_KEYS, run};
