// What the rational term is made of, and the chronological guess.
#include <math.h>

#include "fixture.h"
#include "rational/approximation.h"
#include "solver/chronology.h"

static void check_fit(double lowest, double highest, double tolerance) {
    RationalApprox fit;
    assert_true(rational_fit_inverse_root(&fit, lowest, highest, tolerance));
    double worst = 0;
    for (int i = 0; i <= 5000; i++) {
        const double x = lowest * pow(highest / lowest, i / 5000.0);
        double sum = 1;
        double complex root = 1;
        for (int k = 0; k < fit.degree; k++) {
            sum += fit.residues[k] / (x + fit.poles[k]);
            root += I * fit.roots[k] / (sqrt(x) + I * sqrt(fit.zeros[k]));
        }
        worst = fmax(worst, fabs(sqrt(x) * fit.scale * sum - 1));
        assert_close(sum * root * conj(root), 1, 1e-13 * sqrt(sum));
    }
    assert_at_most(fit.error, tolerance);
    assert_close(worst, fit.error, 0.01);
}

static void zolotarev_has_its_stated_error(void **state) {
    (void)state;
    check_fit(0.5, 2, 1e-4);
    check_fit(1e-4, 5, 1e-11);
    check_fit(1e-10, 3, 1e-11);
    RationalApprox fit;
    assert_false(rational_fit_inverse_root(&fit, 1e-30, 1, 1e-11));
}

static void check_power(double power, double mass, double tolerance) {
    const double lowest = mass * mass, highest = fmax(lowest + 16, 4 * lowest);
    RationalApprox fit, root;
    assert_true(rational_fit_power(&fit, power, lowest, highest, tolerance));
    rational_fit_inverse_root(&root, lowest, highest, tolerance);
    assert_at_most(fit.degree, root.degree + 1);
    for (int i = 0; i <= 1000; i++) {
        const double x = lowest * pow(highest / lowest, i / 1000.0);
        long double sum = fit.constant, sizes = 0;
        for (int k = 0; k < fit.degree; k++) {
            sum += fit.residues[k] / ((long double)x + fit.poles[k]);
            sizes += fabs(fit.residues[k] / (x + fit.poles[k]));
        }
        assert_close((double)(fit.scale * sum), pow(x, power),
                     1.01 * fit.error + 1e-15 * (double)(sizes / sum));
    }
}

// All that staggered quarks ask for, up to the limits on the mass and the tolerances.
static void other_powers_have_their_stated_error(void **state) {
    (void)state;
    static const double MASSES[] = {1e-5, 1e-3, 0.05, 1, 1e3};
    for (int i = 0; i < 4 * 5; i++) {
        const double power = (1 + i % 4) / 4.0, mass = MASSES[i / 4];
        check_power(power / 2, mass, 1e-12);
        check_power(-power, mass, 1e-12);
        check_power(-power, mass, 1e-6);
        check_power(-power, mass, 0.1);
    }
}

// On unit links M M^+ has the eigenvalues |1 - h^2|^2, with h = 2 kappa (sum cos p + i |sin p|).
static void lanczos_finds_the_free_spectrum(void **state) {
    Rig *rig = *state;
    gauge_set_unit(rig->gauge);
    const Dirac dirac = dirac_create(rig->hopping, &(QuarkSettings){.kappa = 0.125});
    Spectrum exact = {INFINITY, 0}, found;
    for (int site = 0; site < rig->links.volume; site++) {
        double cosines = 0, sines2 = 0;
        for (int mu = 0; mu < 4; mu++) {
            const double p = M_PI * (2 * host_point(&rig->links, site).x[mu] + BOUNDARY[mu]) /
                             rig->links.size[mu];
            cosines += cos(p);
            sines2 += sin(p) * sin(p);
        }
        const double complex h = 2 * dirac.quark.kappa * (cosines + I * sqrt(sines2));
        const double value = pow(cabs(1 - h * h), 2);
        exact = (Spectrum){fmin(exact.lowest, value), fmax(exact.highest, value)};
    }
    const Operator m = dirac_schur(&dirac);
    Field noise = spinor_field(rig->gauge, ODD, 1);
    field_gaussian(&noise, test_stream(0), 1);
    assert_ok(rig, spectrum_estimate(&found, &m, &noise, 1000, &rig->error));
    assert_close(found.lowest, exact.lowest, 2e-3);
    assert_close(found.highest, exact.highest, 2e-3);
    assert_false(spectrum_estimate(&found, &m, &noise, 3, &rig->error));
    field_destroy(&noise);
}

// |b - (M M^+ + shift) y| / |b|
static double shifted_residual(const Operator *m, double shift, const Field *y, const Field *b) {
    Field halfway = field_like(b), r = field_like(b);
    operator_apply(m, &halfway, y, ADJOINT);
    operator_apply(m, &r, &halfway, PLAIN);
    field_axpy(&r, shift, y);
    field_axpy(&r, -1, b);
    const double residual = sqrt(field_total_norm2(&r) / field_total_norm2(b));
    field_destroy(&halfway);
    field_destroy(&r);
    return residual;
}

// Returns the iterations.
static int check_shifts(Rig *rig, int count, SolverPrecision precision, double tolerance) {
    static const double SHIFTS[] = {1e-4, 3e-3, 0.1, 2, 500};
    const Dirac dirac = dirac_create(rig->hopping, &(QuarkSettings){.kappa = 0.13});
    Field b = spinor_field(rig->gauge, ODD, 1), y[5];
    field_gaussian(&b, test_stream(0), 1e-8);
    Dirac shifted[5];
    Operator m[5];
    for (int k = 0; k < count; k++) {
        shifted[k] = dirac_shifted(&dirac, sqrt(SHIFTS[k]));
        m[k] = dirac_schur(&shifted[k]);
        y[k] = field_like(&b);
    }
    const SolverSettings settings = {.precision = precision, tolerance, .max_iterations = 5000};
    SolveReport report = {0};
    assert_ok(rig, solve_shifted((ShiftedSystem){m, SHIFTS, count, y, &b, &settings}, &report,
                                 &rig->error));
    const Operator plain = dirac_schur(&dirac);
    for (int k = 0; k < count; k++) {
        assert_at_most(shifted_residual(&plain, SHIFTS[k], &y[k], &b), 1.01 * tolerance);
        field_destroy(&y[k]);
    }
    field_destroy(&b);
    return report.iterations[0];
}

static void shifted_systems_are_solved_at_the_price_of_one(void **state) {
    rig_smooth_links(*state);
    assert_int_equal(check_shifts(*state, 5, PRECISION_DOUBLE, 1e-12),
                     check_shifts(*state, 1, PRECISION_DOUBLE, 1e-12));
    assert_at_most(check_shifts(*state, 5, PRECISION_MIXED, 1e-5),
                   check_shifts(*state, 1, PRECISION_MIXED, 1e-5) + 2);
    check_shifts(*state, 5, PRECISION_MIXED, 1e-12);
}

static int iterations_along_a_trajectory(Rig *rig, HmcSolver solver) {
    Action action = rig_action(rig, &(QuarkSettings){"q", .kappa = 0.12, .flavours = 2}, 1, solver);
    const Integrator integrator = {0.2, {{SCHEME_LEAPFROG, 12}}, 1};
    assert_at_most(reversibility_deviation(rig, &action, &integrator), 1e-10);
    const int iterations = (int)action.terms[1]->usage.iterations;
    action_destroy(&action);
    return iterations;
}

static void chronological_guesses_save_iterations(void **state) {
    for (SolverMethod method = METHOD_CG; method <= METHOD_BICGSTAB; method++)
        assert_at_most(
            iterations_along_a_trajectory(*state, (HmcSolver){.action = {method}, .chronology = 5}),
            0.7 * iterations_along_a_trajectory(*state, (HmcSolver){.action = {method}}));
}

Suite RATIONAL_TESTS = {
    TEST(zolotarev_has_its_stated_error),
    TEST(other_powers_have_their_stated_error),
    TEST(lanczos_finds_the_free_spectrum),
    TEST(shifted_systems_are_solved_at_the_price_of_one),
    TEST(chronological_guesses_save_iterations),
    {0},
};
