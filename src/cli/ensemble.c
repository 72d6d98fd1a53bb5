// The two commands that generate ensembles.
#include <stdlib.h>

#include "base/text.h"
#include "cli/command.h"
#include "config/format.h"
#include "hmc/forecast.h"
#include "hmc/run.h"

static bool run_on_device(Invocation *invocation, const RunSettings *settings, const char *resolved,
                          const Lattice *lattice, Error *error) {
    Device *device = invocation_open_device(invocation, &settings->device, error);
    if (!device)
        return false;
    const Provenance provenance = {input_text(invocation->input), resolved,
                                   device_info(device)->name};
    const RunJob job = {settings,         invocation->input,
                        &provenance,      domain_create(device, lattice),
                        &invocation->log, invocation->started};
    const bool ok = footprint_check(device, lattice, forecast_work(settings), error) &&
                    run_to_total(&job, error);
    domain_destroy(job.domain);
    invocation_close_device(invocation, device);
    return ok;
}

static void dry_run(Invocation *invocation, const RunSettings *settings, const char *resolved,
                    const Lattice *lattice) {
    Log *log = &invocation->log;
    invocation_log_footprint(invocation, &settings->device, lattice, forecast_work(settings));
    log_line(log, "# disk: %s for each configuration",
             text_size(forecast_state_bytes(settings)).text);
    log_line(log, "# disk: %s in all", text_size(forecast_disk_bytes(settings)).text);
    action_plan_log(&settings->action, log, "# ");
    log_line(log, "%s", resolved);
}

static bool run(Invocation *invocation, Algorithm algorithm, Error *error) {
    RunSettings settings;
    Lattice lattice;
    if (!run_settings_read(&settings, algorithm, invocation->input, error))
        return false;
    settings.start_unverified = invocation->arguments.gauge.unverified;
    if (!invocation_plan(invocation, &settings.lattice, &lattice, error) ||
        !multigrid_check(&settings.action.multigrid,
                         settings.action.solver.method == METHOD_MULTIGRID, &lattice,
                         invocation->input, error) ||
        !run_check(invocation->comm, &settings, invocation->input, error))
        return false;
    invocation_log_lattice(invocation, &lattice);
    char *resolved = settings_format(run_keys(algorithm), &settings);
    bool ok = true;
    if (invocation->arguments.dry_run)
        dry_run(invocation, &settings, resolved, &lattice);
    else
        ok = run_on_device(invocation, &settings, resolved, &lattice, error);
    free(resolved);
    return ok;
}

static bool run_hmc(Invocation *invocation, Error *error) {
    return run(invocation, ALGORITHM_HMC, error);
}

static bool run_heatbath(Invocation *invocation, Error *error) {
    return run(invocation, ALGORITHM_HEATBATH, error);
}

const Command HMC_COMMAND = {"hmc",          "Start or continue an ensemble by hybrid Monte Carlo",
                             TAKES_AS_A_JOB, HMC_RUN_KEYS,
                             run_hmc,        INPUT_OPERAND};

const Command HEATBATH_COMMAND = {
    "heatbath",     "Start or continue a pure gauge ensemble by heatbath and overrelaxation",
    TAKES_AS_A_JOB, HEATBATH_RUN_KEYS,
    run_heatbath,   INPUT_OPERAND};
