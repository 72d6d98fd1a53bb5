// The two commands that generate ensembles.
#include <inttypes.h>
#include <stdlib.h>

#include "base/text.h"
#include "campaign/ensemble.h"
#include "cli/command.h"
#include "run/forecast.h"
#include "run/resume.h"
#include "run/run.h"

static bool run_on_device(Invocation *invocation, RunSettings *settings, const char *resolved,
                          const Lattice *lattice, Error *error) {
    Device *device = invocation_open_device(invocation, &settings->device, error);
    if (!device)
        return false;
    forecast_multigrid(device, lattice, settings);
    forecast_doubt_threshold(settings, invocation->input);
    Provenance provenance = {input_text(invocation->input), resolved, device_info(device)->name};
    char *couplings = ensemble_of_run(resolved, 0, &provenance.lineage);
    provenance.couplings = couplings;
    const RunJob job = {settings,         invocation->input,
                        &provenance,      domain_create(device, lattice),
                        &invocation->log, invocation->started};
    const bool ok = invocation_prepare(device, lattice, forecast_work(settings), error) &&
                    run_to_total(&job, error);
    domain_destroy(job.domain);
    free(couplings);
    invocation_close_device(invocation, device);
    return ok;
}

static bool foresee_directory(Invocation *invocation, const RunSettings *settings, Tuner *tuner,
                              Error *error) {
    const Comm *comm = invocation->comm;
    const char *directory = settings->output.directory;
    const int total = settings->chain.trajectories;
    Log *log = &invocation->log;
    int64_t done = 0;
    if (!ON_ROOT(comm, folder_check_writable(directory, error), error) ||
        !resume_foresee(comm, settings, invocation->input, log, tuner, &done, error))
        return false;
    if (done >= total)
        log_line(log, "# %s is finished, with %" PRId64 " trajectories", directory, done);
    else if (done)
        log_line(log, "# the job would continue %s after trajectory %" PRId64, directory, done);
    else
        log_line(log, "# the job would start %s from %s", directory, settings->chain.start);
    folder_doubt_room(directory, forecast_disk_bytes(settings) * (1 - (double)done / total), log);
    return true;
}

static bool foresee_run(Invocation *invocation, const RunSettings *settings, Error *error) {
    Log *log = &invocation->log;
    const TuningTask task = tuning_task(settings);
    Tuner *tuner = settings->chain.tune ? tuner_create(&task) : NULL;
    const bool ok = foresee_directory(invocation, settings, tuner, error);
    if (ok && tuner)
        tuning_log(tuner, settings, log, "# ");
    if (ok && (!tuner || tuner_frozen_after(tuner)))
        action_plan_log(tuner ? tuner_action(tuner) : &settings->action, log, "# ");
    tuner_destroy(tuner);
    return ok;
}

static bool dry_run(Invocation *invocation, RunSettings *settings, const char *resolved,
                    const Lattice *lattice, Error *error) {
    Log *log = &invocation->log;
    Device *typical = device_open_typical(invocation->comm, &settings->device);
    forecast_multigrid(typical, lattice, settings);
    forecast_doubt_threshold(settings, invocation->input);
    device_close(typical);
    if (!invocation_foresee_memory(invocation, &settings->device, lattice, forecast_work(settings),
                                   error))
        return false;
    log_line(log, "# disk: %s for each configuration",
             text_size(forecast_state_bytes(settings)).text);
    log_line(log, "# disk: %s in all", text_size(forecast_disk_bytes(settings)).text);
    if (!foresee_run(invocation, settings, error))
        return false;
    log_line(log, "%s", resolved);
    return true;
}

static bool run(Invocation *invocation, Algorithm algorithm, Error *error) {
    RunSettings settings;
    Lattice lattice;
    if (!run_settings_read(&settings, algorithm, invocation->input, error))
        return false;
    settings.start_unverified = invocation->arguments.gauge.unverified;
    if (!invocation_plan(invocation, &settings.lattice, &lattice, error) ||
        !multigrid_check(&settings.action.multigrid,
                         settings.action.solver.action.method == METHOD_MULTIGRID, &lattice,
                         invocation->input, error) ||
        !resume_check(invocation->comm, &settings, invocation->input, error))
        return false;
    invocation_log_lattice(invocation, &lattice);
    char *resolved = run_settings_format(&settings);
    const bool ok = invocation->arguments.dry_run
                        ? dry_run(invocation, &settings, resolved, &lattice, error)
                        : run_on_device(invocation, &settings, resolved, &lattice, error);
    free(resolved);
    return ok;
}

static bool run_hmc(Invocation *invocation, Error *error) {
    return run(invocation, ALGORITHM_HMC, error);
}

static bool run_heatbath(Invocation *invocation, Error *error) {
    return run(invocation, ALGORITHM_HEATBATH, error);
}

const Command HMC_COMMAND = {
    .name = "hmc",
    .summary = "Start or continue an ensemble by hybrid Monte Carlo",
    .takes = TAKES_AS_A_JOB,
    .keys = HMC_RUN_KEYS,
    .use = IN_HMC,
    .run = run_hmc,
    .operands = INPUT_OPERAND,
};

const Command HEATBATH_COMMAND = {
    .name = "heatbath",
    .summary = "Start or continue a pure gauge ensemble by heatbath and overrelaxation",
    .takes = TAKES_AS_A_JOB,
    .keys = HEATBATH_RUN_KEYS,
    .use = IN_HEATBATH,
    .run = run_heatbath,
    .operands = INPUT_OPERAND,
};
