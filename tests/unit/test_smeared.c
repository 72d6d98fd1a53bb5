// Stout and improved links, and their chain rule.
#include <math.h>

#include "base/memory.h"
#include "fixture.h"

#define STOUT(rho, steps, clover) .links.stout = {rho, steps, clover, .given = 1}
#define CLOVER "q", .kappa = 0.1, .csw = 1.2, .cF = 1.3, .flavours = 2
#define STAGGERED(name, how_many) name, .action = QUARK_STAGGERED, .mass = 0.3, .flavours = how_many

static const QuarkSettings WILSON_TYPE[] = {{CLOVER, STOUT(0.12, 3, true)},
                                            {CLOVER, STOUT(0.9, 1, false)}};

static void stout_operators_match_the_reference(void **state) {
    for (int i = 0; i < COUNT_OF(WILSON_TYPE); i++)
        assert_at_most(dirac_deviation(*state, &WILSON_TYPE[i], 64, 1), 1e-13);
}

static void stout_forces_are_derivatives(void **state) {
    check_terms(*state, WILSON_TYPE[0], (HmcSolver){0}, 3);
    check_terms(*state, (QuarkSettings){CLOVER, STOUT(0.2, 1, false)}, (HmcSolver){0}, 3);
}

static HostField force_of(Rig *rig, QuarkSettings quark, double *value) {
    Action action = rig_action(rig, &quark, 1, (HmcSolver){0});
    Field force = algebra_field(rig->gauge);
    const RandomStream stream = test_stream(3);
    Term *term = action.terms[1];
    assert_ok(rig, action_of_term(&action, 1, &stream, value, &rig->error));
    rig_random_links(rig);
    assert_ok(rig, action_of_term(&action, 1, NULL, value, &rig->error));
    assert_ok(rig, term->methods->force(term, (ForceTarget){&force}, &rig->error));
    const HostField result = gathered(&force);
    field_destroy(&force);
    action_destroy(&action);
    return result;
}

static void a_rho_of_zero_changes_nothing(void **state) {
    double thin = 0, smeared = 0;
    assert_at_most(mismatch(force_of(*state, (QuarkSettings){CLOVER, STOUT(0, 2, true)}, &smeared),
                            force_of(*state, (QuarkSettings){CLOVER}, &thin)),
                   1e-13);
    assert_close(smeared, thin, 1e-14);
}

// On unit links all eigenvalues of the stout exponent and of a fat link are equal, and on the
// abelian ones all but one.
static void check_on_degenerate_links(Rig *rig, QuarkSettings quark) {
    Action action = rig_action(rig, &quark, 1, (HmcSolver){0});
    gauge_set_unit(rig->gauge);
    assert_at_most(force_deviation(rig, &action, 1), 1e-8);
    HostField links = host_like(&rig->links);
    const int n = rig->gauge->colours;
    for (int i = 0; i < 4 * links.volume; i++) {
        Matrix u = matrix_unit(n);
        for (int c = 0; c < n; c++)
            u.e[c][c] = cexp(I * 0.4 * sin(i * i) * (c + 1 < n ? 1.0 / (n - 1) : -1));
        host_set_link(&links, host_point(&links, i / 4), i % 4, u);
    }
    rig_set_links(rig, links);
    gauge_project(rig->gauge); // which also opens them, if the lattice is open
    assert_at_most(force_deviation(rig, &action, 1), 1e-8);
    action_destroy(&action);
}

static void equal_eigenvalues_do_the_stout_force_no_harm(void **state) {
    check_on_degenerate_links(*state, WILSON_TYPE[0]);
}

// The momenta after one leapfrog step without a drift to speak of are the sum of the terms' forces.
// Its first kick pulls each back by itself, and its second all together.
static void check_joint_pull_back(Rig *rig, QuarkSettings *quarks, int count) {
    Action action = rig_action(rig, quarks, count, (HmcSolver){0});
    Field force = algebra_field(rig->gauge), sum = field_like(&force), momenta = field_like(&force);
    field_zero(&sum);
    field_zero(&momenta);
    const Integrator integrator = {1e-7, {{SCHEME_LEAPFROG, 1}}, 1};
    const RandomStream stream = test_stream(3);
    for (int i = 0; i < action.term_count; i++) {
        Term *term = action.terms[i];
        assert_ok(rig, action_of_term(&action, i, &stream, &(double){0}, &rig->error));
        assert_ok(rig, term->methods->force(term, (ForceTarget){&force}, &rig->error));
        field_axpy(&sum, integrator.length, &force);
    }
    assert_ok(rig, integrate(&integrator, &action, &momenta, &rig->error));
    assert_int_equal(action.terms[1]->usage.sized_forces, 1);
    assert_at_most(mismatch(gathered(&momenta), gathered(&sum)), 1e-10);
    field_destroy(&force);
    field_destroy(&sum);
    field_destroy(&momenta);
    action_destroy(&action);
}

static void stout_forces_are_pulled_back_together(void **state) {
    QuarkSettings quarks[] = {WILSON_TYPE[0], {CLOVER, STOUT(0.12, 3, false)}, WILSON_TYPE[1]};
    check_joint_pull_back(*state, quarks, COUNT_OF(quarks));
}

Suite STOUT_TESTS = {
    TEST(stout_operators_match_the_reference),   TEST(stout_forces_are_derivatives),
    TEST(a_rho_of_zero_changes_nothing),         TEST(equal_eigenvalues_do_the_stout_force_no_harm),
    TEST(stout_forces_are_pulled_back_together), {0},
};

static const QuarkSettings CHARM = {STAGGERED("c", 1), .links = {LINKS_HISQ, .naik_epsilon = -0.4}};

static void staggered_stout_quarks_have_their_operator_and_force(void **state) {
    const QuarkSettings quark = {STAGGERED("q", 2), STOUT(0.15, 2, true)};
    assert_at_most(dirac_deviation(*state, &quark, 64, 1), 1e-13);
    check_terms(*state, quark, (HmcSolver){0}, 2);
}

static void improved_forces_are_derivatives(void **state) {
    check_terms(*state, CHARM, (HmcSolver){0}, 2);
    for (LinkScheme scheme = LINKS_FAT7; scheme <= LINKS_ASQTAD; scheme++)
        check_terms(*state, (QuarkSettings){STAGGERED("q", 4), .links = {scheme, 0.85}},
                    (HmcSolver){0}, 2);
}

static void equal_eigenvalues_do_the_hisq_force_no_harm(void **state) {
    check_on_degenerate_links(*state, CHARM);
}

static void rooted_ratios_have_forces_and_heatbaths(void **state) {
    const QuarkSettings quark = {STAGGERED("q", 7), .hasenbusch = (double[]){0.1, 2},
                                 .hasenbusch_count = 2};
    check_terms(*state, quark, (HmcSolver){0}, 7);
}

static void hisq_forces_are_pulled_back_together(void **state) {
    QuarkSettings quarks[] = {{STAGGERED("l", 2), .links = {LINKS_HISQ}}, CHARM};
    check_joint_pull_back(*state, quarks, COUNT_OF(quarks));
}

// The size of the force through HISQ's first level, if one fat7 link has an eigenvalue of this
// size. Among unit links, that is (7 + z) / 8 for a thin link with the entry z.
static double force_near_singularity(Rig *rig, double eigenvalue) {
    gauge_set_unit(rig->gauge);
    HostField links = gathered(&rig->gauge->links);
    host_at(&links, (Point){0}, 0)[0] = 8 * eigenvalue - 7;
    rig_set_links(rig, links);
    LinkPipeline pipeline = recipe_pipeline(&CHARM.links);
    pipeline.count = 2;
    LinkDerivative derivative = {0};
    field_gaussian(derivative_matrices(&derivative.links, rig->gauge), test_stream(2), 1);
    pipeline_pull_back(&pipeline, rig->gauge, &derivative);
    const double size = sqrt(field_total_norm2(&derivative.force));
    derivative_destroy(&derivative);
    return size;
}

static void a_nearly_singular_fat_link_has_a_bounded_force(void **state) {
    assert_close(force_near_singularity(*state, 1e-9), force_near_singularity(*state, 1e-4), 1e-2);
}

Suite IMPROVED_TESTS = {
    TEST(staggered_stout_quarks_have_their_operator_and_force),
    TEST(improved_forces_are_derivatives),
    TEST(equal_eigenvalues_do_the_hisq_force_no_harm),
    TEST(rooted_ratios_have_forces_and_heatbaths),
    TEST(hisq_forces_are_pulled_back_together),
    TEST(a_nearly_singular_fat_link_has_a_bounded_force),
    {0},
};
