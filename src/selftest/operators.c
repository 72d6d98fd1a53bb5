// The invariants of fields, operators and solvers.
#include <math.h>
#include <string.h>

#include "fermion/solve.h"
#include "field/transfer.h"
#include "gauge/heatbath.h"
#include "selftest/invariants.h"

double random_field_deviation(Rig *rig) {
    LatticeSettings settings = {0};
    memcpy(settings.size, rig->domain->lattice.size, sizeof settings.size);
    Lattice undivided;
    if (!lattice_plan(&undivided, &settings, 1, 0, &rig->error))
        return INFINITY;
    Domain *alone = domain_create(rig->domain->device, &undivided);
    double worst = 0;
    for (Subset subset = EVEN; subset <= ALL_SITES; subset++) {
        Field divided = field_create(rig->domain, subset, (Layout){64, 4, 4});
        Field whole = field_create(alone, subset, divided.layout);
        field_gaussian(&divided, test_stream(0), 1);
        field_gaussian(&whole, test_stream(0), 1);
        HostField expected = host_create(settings.size, 4, 4);
        field_download(&whole, expected.data);
        worst += mismatch(gathered(&divided), expected);
        field_destroy(&divided);
        field_destroy(&whole);
    }
    domain_destroy(alone);
    return worst;
}

double loops_deviation(Rig *rig) {
    const Loops loops = gauge_loops(rig->gauge);
    return fabs(loops.plaquette - reference_loop(&rig->links, 1)) +
           fabs(loops.rectangle - reference_loop(&rig->links, 2));
}

HostField applied_gauge_force(Rig *rig, const GaugeSettings *settings) {
    Field force = algebra_field(rig->gauge);
    gauge_force(rig->gauge, settings, &force);
    const HostField host = gathered(&force);
    field_destroy(&force);
    return host;
}

double gauge_force_deviation(Rig *rig, const GaugeSettings *settings) {
    return mismatch(applied_gauge_force(rig, settings),
                    reference_gauge_force(&rig->links, settings));
}

double overrelaxation_deviation(Rig *rig, const GaugeSettings *settings) {
    const double before = gauge_action(rig->gauge, settings);
    Heatbath *heatbath = heatbath_create(rig->gauge, settings);
    heatbath_overrelax(heatbath);
    heatbath_destroy(heatbath);
    return fabs(gauge_action(rig->gauge, settings) / before - 1);
}

HostField applied_dirac(const Dirac *dirac, const HostField *psi, int bits, Adjoint adjoint) {
    Domain *domain = dirac_gauge(dirac)->domain;
    Spinor in, out;
    for (Subset parity = EVEN; parity <= ODD; parity++) {
        in.parity[parity] =
            field_create(domain, parity, (Layout){bits, psi->columns, psi->components});
        out.parity[parity] = field_like(&in.parity[parity]);
        scatter(&in.parity[parity], psi);
    }
    dirac_apply(dirac, &out, &in, adjoint);
    const HostField result = gathered_spinor(&out);
    spinor_destroy(&in);
    spinor_destroy(&out);
    return result;
}

double dirac_deviation(Rig *rig, const QuarkSettings *quark, int bits, int columns) {
    Dirac dirac = dirac_create(rig->hopping, quark);
    HostField psi = random_host_field(rig, columns, quark_components(rig, quark), 0);
    const double deviation =
        mismatch(applied_dirac(&dirac, &psi, bits, PLAIN),
                 reference_dirac(&(ReferenceDirac){&rig->links, BOUNDARY, *quark}, &psi));
    host_destroy(&psi);
    dirac_destroy(&dirac);
    return deviation;
}

// For staggered quarks it is the sign of the site's parity.
static void multiply_by_gamma5(HostField *psi, int colours) {
    for (int i = 0; i < host_count(psi); i++) {
        const Point p = host_point(psi, i / psi->components / psi->columns);
        psi->data[i] *=
            psi->components == colours ? 1 - 2 * (int)site_parity(p.x) : GAMMA5[i / colours % 4];
    }
}

double adjoint_deviation(Rig *rig, const QuarkSettings *quark) {
    QuarkSettings partner = *quark;
    partner.mu = -quark->mu;
    Dirac dirac = dirac_create(rig->hopping, quark),
          mirrored = dirac_create(rig->hopping, &partner);
    HostField psi = random_host_field(rig, 1, quark_components(rig, quark), 0);
    const HostField adjoint = applied_dirac(&mirrored, &psi, 64, ADJOINT);
    multiply_by_gamma5(&psi, rig->gauge->colours);
    HostField conjugate = applied_dirac(&dirac, &psi, 64, PLAIN);
    multiply_by_gamma5(&conjugate, rig->gauge->colours);
    host_destroy(&psi);
    dirac_destroy(&dirac);
    dirac_destroy(&mirrored);
    return mismatch(conjugate, adjoint);
}

double hopping_force_deviation(Rig *rig) {
    HostField x = random_spinor(rig, 1, 0), y = random_spinor(rig, 1, 1);
    Spinor device_x = scattered_spinor(rig->gauge, &x), device_y = scattered_spinor(rig->gauge, &y);
    Field force = algebra_field(rig->gauge);
    field_zero(&force);
    const Dslash dslash = dslash_create(&WILSON_HOP, rig->hopping, &(LinkRecipe){0});
    dslash_add_derivative(&dslash, &(LinkDerivative){force}, 1, &device_y, &device_x);
    const ReferenceDirac reference = {&rig->links, BOUNDARY};
    const double deviation =
        mismatch(gathered(&force), reference_hopping_force(&reference, &y, &x));
    field_destroy(&force);
    spinor_destroy(&device_x);
    spinor_destroy(&device_y);
    host_destroy(&x);
    host_destroy(&y);
    return deviation;
}

PerColumn reference_residuals(Rig *rig, const QuarkSettings *quark, const HostField *source,
                              const SolverSettings *settings, SolveReport *report) {
    Dirac dirac = dirac_create(rig->hopping, quark);
    Spinor b = scattered_spinor(rig->gauge, source), x = spinor_like(&b);
    const bool solved = dirac_solve(&dirac, &x, &b, settings, report, &rig->error);
    HostField solution = gathered_spinor(&x);
    HostField image = reference_dirac(&(ReferenceDirac){&rig->links, BOUNDARY, *quark}, &solution);
    PerColumn residuals = {0}, sizes = {0};
    for (int i = 0; i < host_count(source); i++) {
        const int column = i / source->components % source->columns;
        residuals.of[column] += pow(cabs(source->data[i] - image.data[i]), 2);
        sizes.of[column] += pow(cabs(source->data[i]), 2);
    }
    for (int column = 0; column < source->columns; column++)
        if (residuals.of[column] != 0)
            residuals.of[column] = sqrt(residuals.of[column] / sizes.of[column]);
    host_destroy(&solution);
    host_destroy(&image);
    spinor_destroy(&x);
    spinor_destroy(&b);
    dirac_destroy(&dirac);
    return solved ? residuals : all_columns(INFINITY);
}
