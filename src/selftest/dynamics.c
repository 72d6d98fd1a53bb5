// The invariants of action terms and trajectories.
#include <math.h>
#include <string.h>

#include "selftest/invariants.h"

Action rig_action(Rig *rig, QuarkSettings *quarks, int count, HmcSolver solver) {
    ActionSettings settings = {.gauge = {.beta = 3.9, .c1 = -1.0 / 12, .cG = 1.3},
                               .quarks = quarks,
                               .quark_count = count,
                               .solver = solver};
    memcpy(settings.boundary, BOUNDARY, sizeof settings.boundary);
    settings.solver.action.tolerance = 1e-14;
    settings.solver.force_tolerance = 1e-12;
    settings.solver.action.max_iterations = 5000;
    rig_smooth_links(rig);
    Action action = action_create(rig->gauge, &settings);
    bool widened = false;
    action_cover_spectra(&action, &widened, &rig->error); // a failure shows in every later solve
    return action;
}

static double value_of(Rig *rig, const Action *action, int term, bool refresh) {
    const RandomStream stream = test_stream(7);
    double value = 0;
    return action_of_term(action, term, refresh ? &stream : NULL, &value, &rig->error) ? value
                                                                                       : INFINITY;
}

// S(h) - S(-h) along a direction.
static double difference(Rig *rig, const Action *action, int term, const Field *direction,
                         double h) {
    gauge_drift(rig->gauge, direction, h);
    const double ahead = value_of(rig, action, term, false);
    gauge_drift(rig->gauge, direction, -2 * h);
    const double behind = value_of(rig, action, term, false);
    gauge_drift(rig->gauge, direction, h);
    return ahead - behind;
}

double force_deviation(Rig *rig, const Action *action, int term) {
    Field force = algebra_field(rig->gauge), direction = field_like(&force);
    double deviation = INFINITY;
    Term *tested = action->terms[term];
    if (isfinite(value_of(rig, action, term, true)) &&
        tested->methods->force(tested, (ForceTarget){&force}, &rig->error)) {
        // A random direction alone may be nearly orthogonal to the force, and leave no digits to
        // compare.
        algebra_gaussian(rig->gauge, &direction, test_stream(8));
        field_axpy(&direction,
                   0.2 * sqrt(field_total_norm2(&direction) / field_total_norm2(&force)), &force);
        const double h = 1e-3, near = difference(rig, action, term, &direction, h);
        const double slope =
            (8 * near - difference(rig, action, term, &direction, 2 * h)) / (12 * h);
        deviation = fabs(field_real_dot(&direction, &force) / slope + 1);
    }
    field_destroy(&force);
    field_destroy(&direction);
    return deviation;
}

double refresh_deviation(Rig *rig, const Action *action, int term) {
    const double of_noise = value_of(rig, action, term, true);
    return isfinite(of_noise) ? fabs(value_of(rig, action, term, false) / of_noise - 1) : INFINITY;
}

double reversibility_deviation(Rig *rig, const Action *action, const Integrator *integrator) {
    const TrajectoryTask task = {test_stream(9), .thermalising = true, .check_reversibility = true};
    Trajectory trajectory;
    return trajectory_run(action, integrator, task, &trajectory, &rig->error)
               ? trajectory.irreversibility.links
               : INFINITY;
}

static double dH_from(Rig *rig, const Action *action, const Integrator *integrator,
                      Violations *violations) {
    const TrajectoryTask task = {test_stream(9), .thermalising = true, .violations = violations};
    Trajectory trajectory;
    rig_smooth_links(rig);
    return trajectory_run(action, integrator, task, &trajectory, &rig->error) ? trajectory.dH
                                                                              : INFINITY;
}

double violations_deviation(Rig *rig, const Action *action, const Integrator *integrator) {
    Violations violations = {INFINITY};
    const double plain = dH_from(rig, action, integrator, NULL);
    const double measured = dH_from(rig, action, integrator, &violations);
    return (fabs(measured - plain) + fabs(violations.deviation - fabs(plain))) / (1 + fabs(plain));
}
