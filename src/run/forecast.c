#include "run/forecast.h"

#include <math.h>

#include "measure/propagator.h"
#include "multigrid/choice.h"
#include "run/chain.h"

// In the history and the log together, for each trajectory.
enum { BYTES_PER_ROW = 140, BYTES_PER_TERM = 40 };

// One level, with enough steps to fill the chronology, takes as much memory as the real ones.
static Integrator shortened(const RunSettings *settings) {
    const SchemeName scheme = settings->chain.tune || integrator_has_gradient(&settings->integrator)
                                  ? SCHEME_FORCE_GRADIENT
                                  : SCHEME_LEAPFROG;
    return (Integrator){1, {{scheme, settings->action.solver.chronology + 1}}, 1};
}

typedef struct {
    const RunSettings *settings;
    int batch;
} Workload;

static void rehearse_tuning(const Chain *chain) {
    TrajectoryTask task = chain_task(chain, 1);
    task.violations = &(Violations){INFINITY};
    trajectory_run(&chain->action, chain_integrator(chain), task, &(Trajectory){0}, &(Error){0});
}

static void rehearse_with_batch(Domain *domain, const void *context) {
    const Workload *work = context;
    RunSettings settings = *work->settings;
    settings.integrator = shortened(&settings);
    settings.chain.reversibility_every = settings.chain.reversibility_every > 0;
    ChosenAction largest;
    if (settings.chain.tune) {
        const TuningTask task = tuning_task(work->settings);
        choice_apply_largest(&task, &largest);
        settings.action = largest.settings;
        settings.chain.tune = false;
    }
    Chain chain = chain_create(domain, &settings);
    Log silent = {0};
    Trajectory trajectory;
    Error ignored;
    if (chain_prepare(&chain, &silent, &ignored))
        chain_step(&chain, &trajectory, &silent, &ignored);
    if (work->settings->chain.tune)
        rehearse_tuning(&chain);
    measurements_rehearse(&settings.online, chain.gauge, work->batch);
    chain_destroy(&chain);
}

int forecast_online_batch(const Domain *domain, const RunSettings *settings) {
    Workload work = {settings};
    if (measurements_solve(&settings->online))
        propagator_choose_batch(
            domain, (Work){rehearse_with_batch, &work},
            most_spins(&settings->online.quarks) * settings->action.gauge.colours, &work.batch);
    return work.batch;
}

static void rehearse(Domain *domain, const void *settings) {
    rehearse_with_batch(domain, &(Workload){settings, forecast_online_batch(domain, settings)});
}

Work forecast_work(const RunSettings *settings) {
    return (Work){rehearse, settings};
}

static MultigridUse multigrid_use(const Device *device, const Lattice *lattice,
                                  const RunSettings *settings) {
    const ActionSettings *action = &settings->action;
    const SolverSettings *solver = &action->solver.action;
    MultigridPlan plan;
    if (action_multigrid_quark(action) < 0 || action->gauge.colours != MULTIGRID_COLOURS ||
        !multigrid_plan(&plan, &action->multigrid, lattice, &(Error){0}))
        return MULTIGRID_NEVER;
    if (solver->method != METHOD_AUTO)
        return solver->method == METHOD_MULTIGRID ? MULTIGRID_AS_ASKED : MULTIGRID_NEVER;
    RunSettings with_it = *settings;
    with_it.action.multigrid_use = MULTIGRID_WHERE_IT_PAYS;
    // Neither of these may change the chain.
    with_it.chain.reversibility_every = 1;
    with_it.online = (Measurements){0};
    const bool is_candidate = !isnan(action->multigrid.threshold) ||
                              multigrid_is_candidate(device, lattice, &plan, solver);
    return is_candidate && footprint_load(device, lattice, forecast_work(&with_it)) <= MOST_LOAD
               ? MULTIGRID_WHERE_IT_PAYS
               : MULTIGRID_AS_LAST_RESORT;
}

void forecast_multigrid(const Device *device, const Lattice *lattice, RunSettings *settings) {
    settings->action.multigrid_use = multigrid_use(device, lattice, settings);
}

void forecast_doubt_threshold(const RunSettings *settings, const Input *input) {
    const ActionSettings *action = &settings->action;
    if (settings->algorithm != ALGORITHM_HMC || isnan(action->multigrid.threshold) ||
        action->multigrid_use >= MULTIGRID_WHERE_IT_PAYS)
        return;
    input_notice(input, "multigrid.threshold",
                 action->multigrid_use == MULTIGRID_AS_LAST_RESORT
                     ? "has no effect, since the multigrid would not fit into the device's memory"
                     : "has no effect, since the multigrid needs Wilson quarks in SU(3), a lattice "
                       "that can be blocked, and the method \"auto\" or \"multigrid\"");
}

double forecast_state_bytes(const RunSettings *settings) {
    const int colours = settings->action.gauge.colours;
    return field_file_bytes(settings->lattice.size, 4 * colours * colours);
}

double forecast_disk_bytes(const RunSettings *settings) {
    const int total = settings->chain.trajectories, every = settings->output.save_every;
    const int states = total / every + (total % every != 0) + (every > 1); // with a checkpoint
    const int terms =
        settings->algorithm == ALGORITHM_HMC ? action_plan(&settings->action).count : 0;
    const Subject subject = run_subject(settings);
    return states * forecast_state_bytes(settings) +
           measurements_bytes(&settings->online, &subject, total) +
           (double)total * (BYTES_PER_ROW + BYTES_PER_TERM * terms);
}
