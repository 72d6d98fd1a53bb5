// The hadron correlators of `invert`, as an entry of the registry.
#include "measure/correlator_file.h"
#include "measure/hadrons.h"

static int reach(const void *settings) {
    const HadronSettings *own = settings;
    return paths_reach(own->smearing.links.paths).depth;
}

static void log_plan(const HadronPlan *plan, Log *log) {
    if (hadrons_keep_to_pions(plan))
        log_notice(log, "memory is too short for the other hadrons, so only pions are computed; "
                        "with correlators = {}; a job insists on all");
    if (plan->solves.batch <
        largest_batch(most_spins(plan->solves.quarks) * plan->colours, MAX_COLUMNS))
        log_line(log, "  memory is short, so %d columns are solved at once", plan->solves.batch);
}

static bool measure(Task *task, Error *error) {
    const HadronSettings *settings = task->settings;
    HadronPlan plan = hadrons_plan(task->gauge->domain, settings, task->gauge->colours);
    if (!hadrons_choose_solver(&plan, task->gauge, error))
        return false;
    log_plan(&plan, task->log);
    const RandomStream stream = {.seed = (Word)settings->seed,
                                 .trajectory = task->stream.trajectory};
    return hadrons_measure(task, &plan, stream, error);
}

static void rehearse(Task *task) {
    const HadronPlan plan = hadrons_plan(task->gauge->domain, task->settings, task->gauge->colours);
    hadrons_rehearse(task->gauge, &plan);
}

const Measurement HADRONS = {
    .uses = IN_INVERT,
    .keys = HADRON_KEYS,
    .settings_size = sizeof(HadronSettings),
    .uses_quarks = true,
    .resolve = hadrons_resolve,
    .check = hadrons_check,
    .reach = reach,
    .bytes = correlator_file_bytes,
    .measure = measure,
    .rehearse = rehearse,
};
