#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/progress.h"
#include "base/text.h"
#include "fixture.h"

static const QuarkSettings QUARK = {.kappa = 0.12};

enum { PRECISIONS = 3, VARIANTS = 3 * PRECISIONS };

static SolverSettings solver_variant(int index) {
    return (SolverSettings){(SolverMethod)(METHOD_CG + index / PRECISIONS),
                            (SolverPrecision)(index % PRECISIONS), .tolerance = 1e-12,
                            .max_iterations = 5000};
}

// Solves, and checks each column's reported residual against the reference operator.
static SolveReport solve_and_check(Rig *rig, const HostField *source, SolverSettings settings) {
    SolveReport report = {0};
    const PerColumn residuals = reference_residuals(rig, &QUARK, source, &settings, &report);
    for (int column = 0; column < source->columns; column++) {
        assert_at_most(report.residual.of[column], settings.tolerance);
        assert_at_most(fabs(residuals.of[column] - report.residual.of[column]), 1e-15);
    }
    return report;
}

static void every_method_and_precision_reaches_the_true_residual(void **state) {
    Rig *rig = *state;
    rig_smooth_links(rig);
    HostField source = random_spinor(rig, 1, 0);
    int iterations[VARIANTS];
    for (int variant = 0; variant < VARIANTS; variant++) {
        const SolveReport report = solve_and_check(rig, &source, solver_variant(variant));
        assert_int_equal(report.fallbacks, 0);
        iterations[variant] = report.iterations[0];
    }
    for (int variant = 0; variant < VARIANTS; variant++) {
        const int in_double = variant - variant % PRECISIONS + PRECISION_DOUBLE;
        assert_at_most(iterations[variant], 1.2 * iterations[in_double]);
    }
    host_destroy(&source);
}

static void columns_of_any_size_are_solved_together(void **state) {
    Rig *rig = *state;
    rig_smooth_links(rig);
    HostField source = random_spinor(rig, 12, 0); // a propagator's kernels are built anyway
    for (int i = 0; i < host_count(&source); i++)
        source.data[i] *= (double[]){1e-20, 0, 1e20}[i / source.components % 3];
    for (int variant = 0; variant < VARIANTS; variant++)
        assert_int_equal(solve_and_check(rig, &source, solver_variant(variant)).iterations[1], 0);
    host_destroy(&source);
}

// These make BiCGStab break down, since (1 - gamma)(1 + gamma) = 0.
static void point_sources_on_unit_links_are_solved(void **state) {
    Rig *rig = *state;
    gauge_set_unit(rig->gauge);
    rig_set_links(rig, gathered(&rig->gauge->links));
    for (int site = 0; site < 2; site++) {
        HostField source = host_create(rig->links.size, 1, 4 * rig->gauge->colours);
        *host_at(&source, host_point(&source, site), 0) = 1;
        for (int variant = 0; variant < VARIANTS; variant++)
            solve_and_check(rig, &source, solver_variant(variant));
        host_destroy(&source);
    }
}

static void expect_failure(Rig *rig, SolverSettings settings, double entry, const char *words) {
    const Dirac dirac = dirac_create(rig->hopping, &QUARK);
    const Operator m = dirac_schur(&dirac);
    HostField source = random_spinor(rig, 1, 0);
    source.data[source.components] = entry; // on an odd site
    Field b = spinor_field(rig->gauge, ODD, 1), x = field_like(&b);
    scatter(&b, &source);
    SolveReport report = {0};
    assert_false(solve(&m, &x, &b, &settings, &report, &rig->error));
    assert_int_equal(rig->error.status, STATUS_NUMERICAL);
    assert_non_null(strstr(rig->error.text, words));
    assert_at_most(report.iterations[0], fmin(settings.max_iterations, 1500));
    field_destroy(&b);
    field_destroy(&x);
    host_destroy(&source);
}

static void failures_are_reported_early(void **state) {
    Rig *rig = *state;
    for (int variant = 0; variant < VARIANTS; variant++) {
        SolverSettings settings = solver_variant(variant);
        expect_failure(rig, settings, NAN, "not finite");
        settings.tolerance = 1e-18;
        expect_failure(rig, settings, 1, "stagnates");
        settings.max_iterations = 5;
        expect_failure(rig, settings, 1, "max_iterations = 5");
    }
}

// The column of zeros stops at once, and must then be left alone.
static void an_operator_need_not_fuse_the_sums(void **state) {
    Rig *rig = *state;
    rig_smooth_links(rig);
    const Dirac dirac = dirac_create(rig->hopping, &QUARK);
    const Operator fusing = dirac_schur(&dirac), plain = {fusing.context, fusing.apply};
    Field b = dirac_field(&dirac, ODD, 12), x = field_like(&b), expected = field_like(&b);
    field_gaussian(&expected, test_stream(0), 1);
    field_axpby(&b, (PerColumn){{1, 0, 1e-9, 1, 1, 1, 1, 1, 1, 1, 1, 1}}, &expected,
                all_columns(0));
    for (int variant = PRECISION_MIXED; variant < VARIANTS; variant += PRECISIONS) {
        const SolverSettings settings = solver_variant(variant);
        SolveReport fused = {0}, unfused = {0};
        assert_ok(rig, solve(&fusing, &expected, &b, &settings, &fused, &rig->error));
        assert_ok(rig, solve(&plain, &x, &b, &settings, &unfused, &rig->error));
        assert_at_most(mismatch(gathered(&x), gathered(&expected)), 1e-10);
        assert_at_most(unfused.iterations[0], 1.2 * fused.iterations[0]);
        assert_int_equal(unfused.fallbacks + unfused.iterations[1], 0);
    }
    field_destroy(&b);
    field_destroy(&x);
    field_destroy(&expected);
}

// Stands for a matrix that is too ill-conditioned for 16 bit.
typedef struct {
    Operator right, wrong;
} Demanding;

static void apply_demanding(const void *context, Field *out, const Field *in, Adjoint adjoint) {
    const Demanding *demanding = context;
    operator_apply(in->layout.bits == 16 ? &demanding->wrong : &demanding->right, out, in, adjoint);
}

static void a_stall_raises_the_precision(void **state) {
    Rig *rig = *state;
    rig_smooth_links(rig);
    const Dirac right = dirac_create(rig->hopping, &QUARK), wrong = dirac_shifted(&right, 3);
    // A GPU would begin so little work as one column in 32 bit.
    const int columns = device_info(rig->domain->device)->is_gpu ? 12 : 1;
    Field b = spinor_field(rig->gauge, ODD, columns), x = field_like(&b), r = field_like(&b);
    field_gaussian(&b, (RandomStream){0}, 1);
    for (int variant = 0; variant < VARIANTS; variant += PRECISIONS) {
        const Demanding demanding = {dirac_schur(&right), dirac_schur(&wrong)};
        const SolverSettings settings = solver_variant(variant + PRECISION_MIXED);
        SolveReport report = {0};
        assert_true(solve(&(Operator){&demanding, apply_demanding}, &x, &b, &settings, &report,
                          &rig->error));
        assert_int_equal(report.fallbacks, 1);
        operator_apply(&demanding.right, &r, &x, PLAIN);
        field_axpy(&r, -1, &b);
        assert_at_most(sqrt(field_norm2(&r).of[0] / field_norm2(&b).of[0]), settings.tolerance);
    }
    field_destroy(&b);
    field_destroy(&x);
    field_destroy(&r);
}

// Beyond the critical kappa, M + M^+ is not positive.
static void a_stalled_minimal_residual_falls_back_to_cg(void **state) {
    Rig *rig = *state;
    rig_smooth_links(rig);
    HostField source = random_spinor(rig, 1, 0);
    const SolverSettings settings = {METHOD_MR, PRECISION_DOUBLE, 1e-8, .max_iterations = 20000};
    SolveReport report = {0};
    const QuarkSettings quark = {.kappa = 0.25, .mu = 0.1};
    assert_at_most(reference_residuals(rig, &quark, &source, &settings, &report).of[0], 1e-8);
    assert_int_equal(report.fallbacks, 1);
    host_destroy(&source);
}

// What a solve prints if the job's last line was so many seconds ago. The caller frees it.
static char *printed_after_silence(Rig *rig, double seconds) {
    Log *log = device_log(rig->domain->device), before = *log;
    HostField source = random_spinor(rig, 1, 0);
    TextBuilder text;
    text_begin(&text);
    *log = (Log){text.stream, .last_line = clock_seconds() - seconds};
    solve_and_check(rig, &source, solver_variant(0));
    *log = before;
    host_destroy(&source);
    return text_end(&text);
}

static void a_solve_shows_that_it_lives_after_a_silence(void **state) {
    char *early = printed_after_silence(*state, -1e6), *late = printed_after_silence(*state, 1e6);
    assert_null(strstr(early, "progress: solving"));
    assert_non_null(strstr(late, "progress: solving, with a residual of"));
    free(early);
    free(late);
}

static void time_left_leaves_out_the_building_of_kernels(void **state) {
    (void)state;
    TextBuilder text;
    text_begin(&text);
    Log log = {text.stream};
    Progress progress = progress_begin(&log, "steps", 0, 3);
    progress.started -= 7200;
    log.build_seconds = 3600;
    progress_advance(&progress, 1);
    assert_non_null(strstr(text_end(&text), "1 of 3 steps, 2:00:"));
    free(text.bytes);
}

Suite SOLVER_TESTS = {
    TEST(every_method_and_precision_reaches_the_true_residual),
    TEST(columns_of_any_size_are_solved_together),
    TEST(point_sources_on_unit_links_are_solved),
    TEST(failures_are_reported_early),
    TEST(an_operator_need_not_fuse_the_sums),
    TEST(a_stall_raises_the_precision),
    TEST(a_stalled_minimal_residual_falls_back_to_cg),
    TEST(a_solve_shows_that_it_lives_after_a_silence),
    TEST(time_left_leaves_out_the_building_of_kernels),
    {0},
};
