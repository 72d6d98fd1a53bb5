#include <math.h>
#include <string.h>

#include "fixture.h"

static const QuarkSettings QUARK = {.kappa = 0.12};

static SolverSettings solver_variant(int index) {
    return (SolverSettings){index / 2 ? METHOD_BICGSTAB : METHOD_CG, (SolverPrecision)(index % 2),
                            .tolerance = 1e-12, .max_iterations = 5000};
}

// Solves, and checks each column's reported residual against the reference operator.
static SolveReport solve_and_check(Fixture *fixture, const HostField *source,
                                   SolverSettings settings) {
    const Dirac dirac = dirac_of(fixture->hopping, &QUARK);
    Spinor b = scattered_spinor(fixture->gauge, source),
           x = spinor_create(fixture->gauge, source->columns);
    SolveReport report = {0};
    assert_ok(fixture, dirac_solve(&dirac, &x, &b, &settings, &report, &fixture->error));
    HostField solution = gathered_spinor(&x);
    HostField image =
        reference_dirac(&(ReferenceDirac){&fixture->links, BOUNDARY, QUARK}, &solution);
    double residual2[MAX_COLUMNS] = {0}, source2[MAX_COLUMNS] = {0};
    for (int i = 0; i < host_count(source); i++) {
        residual2[i / 12 % source->columns] += pow(cabs(source->data[i] - image.data[i]), 2);
        source2[i / 12 % source->columns] += pow(cabs(source->data[i]), 2);
    }
    for (int column = 0; column < source->columns; column++) {
        const double size = sqrt(source2[column]), residual = sqrt(residual2[column]);
        assert_at_most(report.residual.of[column], settings.tolerance);
        assert_at_most(fabs(residual - report.residual.of[column] * size), 1e-15 * size);
    }
    host_destroy(&solution);
    host_destroy(&image);
    spinor_destroy(&x);
    spinor_destroy(&b);
    return report;
}

static void every_method_and_precision_reaches_the_true_residual(void **state) {
    Fixture *fixture = *state;
    fixture_smooth_links(fixture);
    HostField source = random_host_field(fixture, 1, 12, 0);
    int iterations[4];
    for (int variant = 0; variant < 4; variant++) {
        const SolveReport report = solve_and_check(fixture, &source, solver_variant(variant));
        assert_int_equal(report.fallbacks, 0);
        iterations[variant] = report.iterations[0];
    }
    assert_at_most(iterations[PRECISION_MIXED], 1.2 * iterations[PRECISION_DOUBLE]);
    assert_at_most(iterations[2 + PRECISION_MIXED], 1.2 * iterations[2 + PRECISION_DOUBLE]);
    host_destroy(&source);
}

static void columns_of_any_size_are_solved_together(void **state) {
    Fixture *fixture = *state;
    fixture_smooth_links(fixture);
    HostField source = random_host_field(fixture, 3, 12, 0);
    for (int i = 0; i < host_count(&source); i++)
        source.data[i] *= (double[]){1e-20, 0, 1e20}[i / 12 % 3];
    for (int variant = 0; variant < 4; variant++)
        assert_int_equal(solve_and_check(fixture, &source, solver_variant(variant)).iterations[1],
                         0);
    host_destroy(&source);
}

// These make BiCGStab break down, since (1 - gamma)(1 + gamma) = 0.
static void point_sources_on_unit_links_are_solved(void **state) {
    Fixture *fixture = *state;
    gauge_set_unit(fixture->gauge);
    fixture_set_links(fixture, gathered(&fixture->gauge->links));
    for (int site = 0; site < 2; site++) {
        HostField source = host_create(fixture->links.size, 1, 12);
        *host_at(&source, host_point(&source, site), 0) = 1;
        for (int variant = 0; variant < 4; variant++)
            solve_and_check(fixture, &source, solver_variant(variant));
        host_destroy(&source);
    }
}

static void expect_failure(Fixture *fixture, SolverSettings settings, double entry,
                           const char *words) {
    const Dirac dirac = dirac_of(fixture->hopping, &QUARK);
    const Operator m = dirac_schur(&dirac);
    HostField source = random_host_field(fixture, 1, 12, 0);
    source.data[12] = entry; // on an odd site
    Field b = spinor_field(fixture->gauge, ODD, 1), x = field_like(&b);
    scatter(&b, &source);
    SolveReport report = {0};
    assert_false(solve(&m, &x, &b, &settings, &report, &fixture->error));
    assert_int_equal(fixture->error.status, STATUS_NUMERICAL);
    assert_non_null(strstr(fixture->error.text, words));
    assert_at_most(report.iterations[0], fmin(settings.max_iterations, 1500));
    field_destroy(&b);
    field_destroy(&x);
    host_destroy(&source);
}

static void failures_are_reported_early(void **state) {
    Fixture *fixture = *state;
    for (int variant = 0; variant < 4; variant++) {
        SolverSettings settings = solver_variant(variant);
        expect_failure(fixture, settings, NAN, "not finite");
        settings.tolerance = 1e-18;
        expect_failure(fixture, settings, 1, "stagnates");
        settings.max_iterations = 5;
        expect_failure(fixture, settings, 1, "max_iterations = 5");
    }
}

Suite SOLVER_TESTS = {
    TEST(every_method_and_precision_reaches_the_true_residual),
    TEST(columns_of_any_size_are_solved_together),
    TEST(point_sources_on_unit_links_are_solved),
    TEST(failures_are_reported_early),
    {0},
};
