#include "hmc/trajectory.h"

#include <math.h>

#include "base/clock.h"

// The parts of H are subtracted one by one, which keeps more digits of dH.
typedef struct {
    double kinetic, terms[MAX_TERMS];
} Energy;

typedef struct {
    const Action *action;
    const Integrator *integrator;
    Field momenta, old_links;
    Energy before;
} Proposal;

// With a stream, each term first draws its fields from it.
static bool measure_energy(const Proposal *proposal, const RandomStream *stream, Energy *energy,
                           Error *error) {
    for (int i = 0; i < proposal->action->term_count; i++)
        if (!action_of_term(proposal->action, i, stream, &energy->terms[i], error))
            return false;
    energy->kinetic = field_total_norm2(&proposal->momenta) / 2;
    return isfinite(energy->kinetic) ||
           FAIL(error, STATUS_NUMERICAL, "the kinetic term is not finite; take smaller steps");
}

// Integrates, and gives the change of H since the refresh.
static bool move(Proposal *proposal, Violations *violations, double *dH, Error *error) {
    const Integrator *integrator = proposal->integrator;
    Field *momenta = &proposal->momenta;
    if (!(violations
              ? integrate_with_violations(integrator, proposal->action, momenta, violations, error)
              : integrate(integrator, proposal->action, momenta, error)))
        return false;
    gauge_project(proposal->action->gauge);
    Energy after = {0};
    if (!measure_energy(proposal, NULL, &after, error))
        return false;
    *dH = after.kinetic - proposal->before.kinetic;
    for (int i = 0; i < proposal->action->term_count; i++)
        *dH += after.terms[i] - proposal->before.terms[i];
    return true;
}

static bool propose(Proposal *proposal, TrajectoryTask task, double *dH, Error *error) {
    const RandomStream stream = task.stream;
    for (bool widened = true; widened;) {
        algebra_gaussian(proposal->action->gauge, &proposal->momenta,
                         stream_for(stream, RANDOM_MOMENTA, 0));
        action_begin(proposal->action, stream);
        if (!measure_energy(proposal, &stream, &proposal->before, error) ||
            !move(proposal, task.violations, dH, error) ||
            !action_cover_spectra(proposal->action, &widened, error))
            return false;
        if (widened)
            gauge_set_copy(proposal->action->gauge, &proposal->old_links);
    }
    return true;
}

// Goes back from the end of the trajectory, with a fresh multigrid as a trajectory from there would
// have, and then restores links, usage and takeovers.
static bool check_reversibility(Proposal *proposal, RandomStream stream, Irreversibility *result,
                                Error *error) {
    const Action *action = proposal->action;
    Field *links = &action->gauge->links, new_links = field_like(links);
    field_copy(&new_links, links);
    TermUsage usages[MAX_TERMS];
    for (int i = 0; i < action->term_count; i++)
        usages[i] = action->terms[i]->usage;
    const Takeovers takeovers = standby_takeovers(action->standby);
    action_begin(action, stream);
    field_scale(&proposal->momenta, -1);
    const bool ok = move(proposal, NULL, &result->dH, error);
    field_axpy(links, -1, &proposal->old_links);
    const Lattice *lattice = &links->domain->lattice;
    const double entries =
        lattice_dimensions(lattice) * links->layout.components * (double)lattice->volume;
    result->links = sqrt(field_total_norm2(links) / entries);
    gauge_set_copy(action->gauge, &new_links);
    for (int i = 0; i < action->term_count; i++)
        action->terms[i]->usage = usages[i];
    standby_set_takeovers(action->standby, &takeovers);
    field_destroy(&new_links);
    return ok || FAIL_WITHIN(error, "reversibility check");
}

static bool metropolis(RandomStream stream, double dH) {
    const RandomBlock bits = random_block(stream_for(stream, RANDOM_ACCEPT, 0), 0, 0);
    return random_uniform(bits.w[0]) < exp(-dH);
}

// What a chain carries from one trajectory to the next, beside its links.
typedef struct {
    Spectrum ranges[MAX_TERMS];
    Takeovers takeovers;
} Memory;

static Memory memory_of(const Action *action) {
    Memory memory = {.takeovers = standby_takeovers(action->standby)};
    for (int i = 0; i < action->term_count; i++)
        if (action->terms[i]->approximation)
            memory.ranges[i] = action->terms[i]->approximation->range;
    return memory;
}

static void restore_memory(const Action *action, const Memory *memory) {
    for (int i = 0; i < action->term_count; i++)
        if (action->terms[i]->approximation)
            action->terms[i]->approximation->range = memory->ranges[i];
    standby_set_takeovers(action->standby, &memory->takeovers);
}

bool trajectory_run(const Action *action, const Integrator *integrator, TrajectoryTask task,
                    Trajectory *trajectory, Error *error) {
    const double started = clock_seconds(), before = hopping_link_seconds(action->hopping);
    Gauge *gauge = action->gauge;
    *trajectory = (Trajectory){.length = integrator->length, .steps = integrator->levels[0].steps};
    const Memory memory = memory_of(action);
    for (int i = 0; i < action->term_count; i++)
        action->terms[i]->usage = (TermUsage){0};
    Proposal proposal = {action, integrator, algebra_field(gauge), field_like(&gauge->links)};
    field_copy(&proposal.old_links, &gauge->links);
    const bool ok =
        propose(&proposal, task, &trajectory->dH, error) &&
        (!task.check_reversibility ||
         check_reversibility(&proposal, task.stream, &trajectory->irreversibility, error));
    action_end(action);
    trajectory->accepted = ok && (task.thermalising || metropolis(task.stream, trajectory->dH));
    if (!trajectory->accepted)
        gauge_set_copy(gauge, &proposal.old_links);
    if (!ok)
        restore_memory(action, &memory);
    else if (task.thermalising) // its links say little about those to come
        standby_forget_takeovers(action->standby);
    field_destroy(&proposal.momenta);
    field_destroy(&proposal.old_links);
    trajectory->loops = gauge_loops(gauge);
    trajectory->cost = action_upkeep(action);
    for (int i = 0; i < action->term_count; i++)
        trajectory->cost += action->terms[i]->usage.cost;
    trajectory->seconds = clock_seconds() - started;
    trajectory->link_seconds = hopping_link_seconds(action->hopping) - before;
    return ok;
}
