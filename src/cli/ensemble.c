// The two commands that generate ensembles.
#include <stdlib.h>

#include "cli/command.h"
#include "config/format.h"
#include "hmc/run.h"

static bool run_on_device(Invocation *invocation, const RunSettings *settings, const char *resolved,
                          const Lattice *lattice, Error *error) {
    Device *device = device_open(invocation->comm, &settings->device, &invocation->log, error);
    if (!device)
        return false;
    const Provenance provenance = {input_text(invocation->input), resolved,
                                   device_info(device)->name};
    const RunJob job = {settings, invocation->input, &provenance, domain_create(device, lattice),
                        &invocation->log};
    const bool ok = run_to_total(&job, error);
    domain_destroy(job.domain);
    device_close(device);
    return ok;
}

static bool run(Invocation *invocation, Algorithm algorithm, Error *error) {
    RunSettings settings;
    Lattice lattice;
    if (!run_settings_read(&settings, algorithm, invocation->input, error) ||
        !invocation_plan(invocation, &settings.lattice, &lattice, error) ||
        !run_check(invocation->comm, &settings, invocation->input, error))
        return false;
    invocation_log_lattice(invocation, &lattice);
    char *resolved = settings_format(run_keys(algorithm), &settings);
    bool ok = true;
    if (invocation->arguments.dry_run) {
        action_plan_log(&settings.action, &invocation->log, "# ");
        log_line(&invocation->log, "%s", resolved);
    } else {
        ok = run_on_device(invocation, &settings, resolved, &lattice, error);
    }
    free(resolved);
    return ok;
}

static bool run_hmc(Invocation *invocation, Error *error) {
    return run(invocation, ALGORITHM_HMC, error);
}

static bool run_heatbath(Invocation *invocation, Error *error) {
    return run(invocation, ALGORITHM_HEATBATH, error);
}

const Command HMC_COMMAND = {"hmc", "Start or continue an ensemble by hybrid Monte Carlo",
                             TAKES_FILE | TAKES_SET | TAKES_DRY_RUN, HMC_RUN_KEYS, run_hmc};

const Command HEATBATH_COMMAND = {
    "heatbath", "Start or continue a pure gauge ensemble by heatbath and overrelaxation",
    TAKES_FILE | TAKES_SET | TAKES_DRY_RUN, HEATBATH_RUN_KEYS, run_heatbath};
