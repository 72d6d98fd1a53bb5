// The invariants of measurements.
#include <math.h>
#include <string.h>

#include "fermion/low_modes.h"
#include "measure/hadrons.h"
#include "measure/traces.h"
#include "selftest/invariants.h"

static const SolverSettings SOLVER = {.tolerance = 1e-12, .max_iterations = 5000};

double gauge_fixing_deviation(Rig *rig) {
    const FixingSettings landau = {GAUGE_LANDAU, 1e-16, NAN, 10000};
    FixedGauge first, again;
    rig_smooth_links(rig);
    const double before = gauge_loops(rig->gauge).rectangle;
    if (!gauge_fix(rig->gauge, &landau, &first, &rig->error))
        return INFINITY;
    const double change = fabs(gauge_loops(rig->gauge).rectangle - before);
    const FixingSettings briefly = {GAUGE_LANDAU, landau.tolerance, NAN, 1};
    return gauge_fix(rig->gauge, &briefly, &again, &rig->error)
               ? change + fabs(again.functional - first.functional)
               : INFINITY;
}

double eigenvalue_deviation(Rig *rig, const QuarkSettings *quark) {
    const EigenSettings settings = {1, 1e-8, PRECISION_MIXED, 100000};
    Eigenpairs pairs;
    double deviation = INFINITY;
    rig_smooth_links(rig);
    if (low_modes_find(&pairs, rig->hopping, quark, &settings, &rig->error)) {
        Dirac dirac = dirac_create(rig->hopping, quark);
        Spinor x = spinor_like(pairs.vectors), b = spinor_like(&x);
        for (Subset parity = EVEN; parity <= ODD; parity++)
            site_matrix_apply((SiteMatrix){.twist = 1}, rig->gauge->colours, &b.parity[parity],
                              &pairs.vectors->parity[parity]);
        if (dirac_solve(&dirac, &x, &b, &SOLVER, &(SolveReport){0}, &rig->error))
            deviation = fabs(sqrt(spinor_norm2(&x).of[0]) * fabs(pairs.values[0]) - 1);
        spinor_destroy(&x);
        spinor_destroy(&b);
        dirac_destroy(&dirac);
    }
    eigenpairs_destroy(&pairs);
    return deviation;
}

// Its inverse is nearly 1 / (1 + i gamma5), whose trace is half that of 1.
double quark_loop_deviation(Rig *rig) {
    const QuarkSettings heavy = {"heavy", .kappa = 1e-12, .mu = 0.5e12};
    const TraceTask task = {1, {1, 2, 2, 1}, .batch = 1, &(OwnSolver){SOLVER}, test_stream(1)};
    const Lattice *lattice = &rig->domain->lattice;
    Traces traces;
    double deviation =
        traces_estimate(&traces, rig->hopping, &heavy, &task, &rig->error) ? 0 : INFINITY;
    const double expected = 2.0 * rig->gauge->colours * (double)lattice->volume / lattice->size[3];
    for (int t = 0; t < lattice->size[3]; t++)
        deviation += cabs(traces.loops[GAMMA_ONE * lattice->size[3] + t] / expected - 1) +
                     cabs(traces.loops[GAMMA_5 * lattice->size[3] + t] / expected + I);
    traces_destroy(&traces);
    return deviation;
}

// The sequential propagators are those of the pion, and of the proton's u and d.
static double charge_mismatch(const Correlators *correlators, int sequential_count) {
    const int nucleon = correlators->channels.meson_count, last = correlators->times - 1;
    double deviation = 0;
    for (int i = 0; i < sequential_count; i++) {
        const double complex *three = three_points_at(correlators, 0, 0, i);
        const double complex two = correlators_at(correlators, 0, 0, 0, i ? nucleon : 0)[1];
        deviation += cabs((three[0] - three[last]) / two / (i == 1 ? 2 : 1) - 1);
    }
    return deviation;
}

double charge_deviation(Rig *rig, const QuarkSettings *quark) {
    const char *text = "three_point = { separations = [1]; currents = [\"ConservedT\"]; };";
    Input *input = input_parse("", text, strlen(text), &rig->error);
    QuarkSettings own = *quark;
    own.boundary[0] = NAN;
    Quarks quarks = {&own, 1};
    memcpy(quarks.boundary, BOUNDARY, sizeof quarks.boundary);
    HadronSettings settings = {0};
    double deviation = INFINITY;
    rig_smooth_links(rig);
    if (input && input_read(input, HADRON_KEYS, &settings, &rig->error) &&
        hadrons_resolve(&settings, &quarks, input, &rig->error)) {
        const int colours = rig->gauge->colours;
        const HadronPlan plan = {&settings,
                                 colours,
                                 channels_in_group(settings.channels, colours),
                                 {&settings.quarks, .batch = 1}};
        Hadrons hadrons = hadrons_create(rig->gauge, &plan, (RandomStream){0});
        if (hadrons_advance(&hadrons, NULL, NULL, &(Log){0}, &rig->error))
            deviation = charge_mismatch(&hadrons.correlators, colours == 3 ? 3 : 1);
        hadrons_destroy(&hadrons);
    }
    input_destroy(input);
    return deviation;
}
