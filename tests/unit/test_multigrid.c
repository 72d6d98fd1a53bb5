#include <math.h>

#include "fermion/solve.h"
#include "fixture.h"
#include "gauge/heatbath.h"
#include "multigrid/choice.h"
#include "multigrid/dense.h"
#include "multigrid/standby.h"

enum { WIDTH = 12 };

static const QuarkSettings WILSON = {.kappa = 0.14},
                           TWISTED_CLOVER = {.kappa = 0.13, .mu = 0.05, .csw = 1.1};

typedef struct {
    Dirac dirac;
    Multigrid *multigrid;
    const GridLevel *level;
} Hierarchy;

// Three levels, on the rig's present links.
static Hierarchy hierarchy_create(Rig *rig, const QuarkSettings *quark, int smoothing) {
    MultigridSettings settings = {
        3,           .vectors = (int[]){8, 6}, .vector_count = 2, .smoothing = smoothing,
        .passes = 3, .coarse_tolerance = 0.1,  .twist_factor = 1};
    const int *local = rig->domain->lattice.local;
    const int blocks[2][4] = {{local[0] / 2, local[1] / 2, local[2] / 2, 1},
                              {1, 1, 1, local[3] / 2}};
    settings.blocks = blocks;
    settings.block_count = 2;
    MultigridPlan plan;
    assert_ok(rig, multigrid_plan(&plan, &settings, &rig->domain->lattice, &rig->error));
    Hierarchy hierarchy = {dirac_create(rig->hopping, quark),
                           multigrid_create(rig->gauge, &plan, PRECISION_MIXED)};
    assert_ok(rig,
              multigrid_set_up(hierarchy.multigrid, &hierarchy.dirac, test_stream(1), &rig->error));
    hierarchy.dirac.solver = multigrid_solver(hierarchy.multigrid);
    hierarchy.level = multigrid_finest(hierarchy.multigrid);
    return hierarchy;
}

static void hierarchy_destroy(Hierarchy *hierarchy) {
    multigrid_destroy(hierarchy->multigrid);
    dirac_destroy(&hierarchy->dirac);
}

// Random on the finest level, and restricted from there on the others.
static Spinor random_vector(const GridLevel *level) {
    Spinor vector = space_spinor(level->space, WIDTH);
    if (level->finer) {
        Spinor fine = random_vector(level->finer);
        transfer_restrict_face(&level->finer->transfer, &vector, &fine, ON_SITE);
        spinor_destroy(&fine);
    }
    for (Subset parity = EVEN; !level->finer && parity <= ODD; parity++)
        field_gaussian(&vector.parity[parity], test_stream(2), 1);
    return vector;
}

static Spinor prolonged(const GridLevel *level, const Spinor *coarse, bool flips) {
    Spinor fine = space_spinor(level->space, WIDTH);
    for (Subset parity = EVEN; parity <= ODD; parity++)
        transfer_prolong(&level->transfer, &fine.parity[parity], coarse,
                         (PerChirality){{1, flips ? -1 : 1}});
    return fine;
}

// Destroys its argument.
static Spinor restricted(const GridLevel *level, Spinor fine) {
    Spinor coarse = space_spinor(level->coarser->space, WIDTH);
    transfer_restrict_face(&level->transfer, &coarse, &fine, ON_SITE);
    spinor_destroy(&fine);
    return coarse;
}

// |found - expected| / |expected|, for the worst column. Destroys both.
static double distance(Spinor found, Spinor expected) {
    for (Subset parity = EVEN; parity <= ODD; parity++)
        field_axpy(&found.parity[parity], -1, &expected.parity[parity]);
    const PerColumn error = spinor_norm2(&found), size = spinor_norm2(&expected);
    double worst = 0;
    for (int c = 0; c < WIDTH; c++)
        worst = error.of[c] < INFINITY && size.of[c] > 0
                    ? fmax(worst, sqrt(error.of[c] / size.of[c]))
                    : INFINITY;
    spinor_destroy(&found);
    spinor_destroy(&expected);
    return worst;
}

// To the precision of the halves in which they are stored.
static void prolongators_are_orthonormal(void **state) {
    rig_smooth_links(*state);
    Hierarchy hierarchy = hierarchy_create(*state, &WILSON, 6);
    for (const GridLevel *level = hierarchy.level; level->coarser; level = level->coarser) {
        Spinor coarse = random_vector(level->coarser), fine = prolonged(level, &coarse, false);
        assert_close(spinor_norm2(&fine).of[3], spinor_norm2(&coarse).of[3], 1e-4);
        assert_at_most(distance(restricted(level, fine), coarse), 5e-4);
    }
    hierarchy_destroy(&hierarchy);
}

static void the_prolongator_keeps_chirality(void **state) {
    rig_smooth_links(*state);
    Hierarchy hierarchy = hierarchy_create(*state, &WILSON, 6);
    Spinor coarse = random_vector(hierarchy.level->coarser);
    Spinor plain = prolonged(hierarchy.level, &coarse, false);
    HostField expected = gathered_spinor(&plain);
    for (int i = 0; i < host_count(&expected); i++)
        expected.data[i] *= i % 12 < 6 ? 1 : -1;
    Spinor flipped = prolonged(hierarchy.level, &coarse, true);
    assert_at_most(mismatch(gathered_spinor(&flipped), expected), 1e-6);
    spinor_destroy(&flipped);
    spinor_destroy(&plain);
    spinor_destroy(&coarse);
    hierarchy_destroy(&hierarchy);
}

// On the finest level, D is the host's slow reference.
static Spinor matrix_times(const Rig *rig, const QuarkSettings *quark, const GridLevel *level,
                           Spinor in) {
    Spinor out = spinor_like(&in);
    if (level->finer) {
        level->matrix.apply(level->matrix.schur.context, &out, &in);
    } else {
        HostField host = gathered_spinor(&in);
        HostField image = reference_dirac(&(ReferenceDirac){&rig->links, BOUNDARY, *quark}, &host);
        for (Subset parity = EVEN; parity <= ODD; parity++)
            scatter(&out.parity[parity], &image);
        host_destroy(&image);
        host_destroy(&host);
    }
    spinor_destroy(&in);
    return out;
}

// P^+ D P = X + Y, to the precision of the halves in which the matrices are stored.
static void coarse_operators_are_galerkin_products(void **state) {
    rig_smooth_links(*state);
    const QuarkSettings *quarks[] = {&WILSON, &TWISTED_CLOVER};
    for (int i = 0; i < 2; i++) {
        Hierarchy hierarchy = hierarchy_create(*state, quarks[i], 6);
        for (const GridLevel *level = hierarchy.level; level->coarser; level = level->coarser) {
            Spinor in = random_vector(level->coarser);
            Spinor image = restricted(
                level, matrix_times(*state, quarks[i], level, prolonged(level, &in, false)));
            assert_at_most(distance(matrix_times(*state, quarks[i], level->coarser, in), image),
                           5e-4);
        }
        hierarchy_destroy(&hierarchy);
    }
}

static Spinor agglomerated(const GridLevel *level, Spinor own) {
    if (!level->whole)
        return own;
    const Spinor whole = agglomerate_vector(&level->agglomerate, &own);
    spinor_destroy(&own);
    return whole;
}

static void the_coarsest_level_is_inverted_outright(void **state) {
    Rig *rig = *state;
    rig_smooth_links(rig);
    Hierarchy hierarchy = hierarchy_create(rig, &TWISTED_CLOVER, 6);
    GridLevel *own = hierarchy.level->coarser->coarser;
    const GridLevel *level = level_solving(own);
    assert_int_equal(level->inverse != NULL, comm_size(rig->domain->comm) <= 3);
    if (level->inverse) {
        Spinor expected = agglomerated(own, random_vector(own)),
               found = agglomerated(own, random_vector(own));
        Field image = field_like(&found.parity[ODD]);
        operator_apply(&level->matrix.schur, &image, &expected.parity[ODD], PLAIN);
        dense_solve(level->inverse, level->space, &found.parity[ODD], &image);
        assert_at_most(distance(found, expected), 1e-5);
        field_destroy(&image);
    }
    hierarchy_destroy(&hierarchy);
}

static void an_agglomerated_level_has_the_matrix_of_the_split_one(void **state) {
    Rig *rig = *state;
    if (!lattice_is_split(&rig->domain->lattice))
        skip();
    rig_smooth_links(rig);
    Hierarchy hierarchy = hierarchy_create(rig, &TWISTED_CLOVER, 6);
    const GridLevel *level = hierarchy.level->coarser->coarser;
    assert_non_null(level->whole);
    Spinor whole =
        matrix_times(rig, &TWISTED_CLOVER, level->whole, agglomerated(level, random_vector(level)));
    Spinor found = space_spinor(level->space, WIDTH);
    agglomerate_take_own(&level->agglomerate, &found, &whole);
    assert_at_most(distance(found, matrix_times(rig, &TWISTED_CLOVER, level, random_vector(level))),
                   1e-6);
    spinor_destroy(&whole);
    hierarchy_destroy(&hierarchy);
}

// Returns the multigrid's iterations over those of BiCGStab.
static double compare_solves(Rig *rig, const Dirac *dirac) {
    const SolverSettings settings = {METHOD_BICGSTAB, PRECISION_MIXED, 1e-12,
                                     .max_iterations = 999};
    Dirac plain = *dirac;
    plain.solver = (SchurSolver){0};
    Spinor found = spinor_create(rig->gauge, WIDTH), expected = spinor_like(&found);
    Field b = field_like(&found.parity[ODD]);
    field_gaussian(&b, test_stream(3), 1);
    SolveReport own = {0}, krylov = {0};
    assert_ok(rig, dirac_solve_schur(dirac,
                                     (LinearSystem){&expected.parity[ODD], &b, &settings,
                                                    .y = &found.parity[ODD]},
                                     &own, &rig->error));
    Field y = field_like(&b), x = field_like(&b);
    assert_ok(rig, dirac_solve_schur(&plain, (LinearSystem){&x, &b, &settings, .y = &y}, &krylov,
                                     &rig->error));
    assert_at_most(mismatch(gathered(&found.parity[ODD]), gathered(&y)), 1e-10);
    assert_at_most(mismatch(gathered(&expected.parity[ODD]), gathered(&x)), 1e-10);
    assert_int_equal(own.retreats + own.improvements, 0);
    field_destroy(&x);
    field_destroy(&y);
    field_destroy(&b);
    spinor_destroy(&found);
    spinor_destroy(&expected);
    return (double)own.iterations[0] / krylov.iterations[0];
}

static void one_setup_solves_other_quarks_and_adjoints(void **state) {
    Rig *rig = *state;
    rig_smooth_links(rig);
    Hierarchy hierarchy = hierarchy_create(rig, &WILSON, 6);
    assert_at_most(compare_solves(rig, &hierarchy.dirac), 0.5);
    Dirac other = dirac_create(rig->hopping, &TWISTED_CLOVER);
    other.solver = hierarchy.dirac.solver;
    assert_at_most(compare_solves(rig, &other), 0.5);
    dirac_destroy(&other);
    hierarchy_destroy(&hierarchy);
}

static SolveReport solve_noise(Rig *rig, const Dirac *dirac) {
    const SolverSettings settings = {.tolerance = 1e-10, .max_iterations = 999};
    Field b = spinor_field(rig->gauge, ODD, WIDTH), x = field_like(&b);
    field_gaussian(&b, test_stream(3), 1);
    SolveReport report = {0};
    assert_ok(rig,
              dirac_solve_schur(dirac, (LinearSystem){&x, &b, &settings}, &report, &rig->error));
    field_destroy(&x);
    field_destroy(&b);
    return report;
}

// X^-1 (P^+ D' P v / s - Y v) = v for the other quark's D', though X and Y stay as they are.
static void another_mass_only_shifts_the_coarse_operator(void **state) {
    Rig *rig = *state;
    rig_smooth_links(rig);
    Hierarchy hierarchy = hierarchy_create(rig, &TWISTED_CLOVER, 6);
    const GridLevel *level = hierarchy.level, *coarser = level->coarser;
    Spinor unshifted = matrix_times(rig, &TWISTED_CLOVER, coarser, random_vector(coarser));
    const QuarkSettings heavier = {.kappa = 0.11, .mu = -0.3, .csw = TWISTED_CLOVER.csw};
    Dirac other = dirac_create(rig->hopping, &heavier);
    other.solver = hierarchy.dirac.solver;
    solve_noise(rig, &other);
    Spinor in = random_vector(coarser), found = spinor_like(&in);
    Spinor image =
        restricted(level, matrix_times(rig, &heavier, level, prolonged(level, &in, false)));
    for (Subset here = EVEN; here <= ODD; here++) {
        field_scale(&image.parity[here], TWISTED_CLOVER.kappa / heavier.kappa);
        coarse_solve_sites(&coarser->coarse, &found.parity[here], &image.parity[here],
                           &in.parity[other_parity(here)]);
    }
    assert_at_most(distance(found, in), 1e-3);
    assert_true(distance(matrix_times(rig, &TWISTED_CLOVER, coarser, random_vector(coarser)),
                         unshifted) == 0);
    spinor_destroy(&image);
    dirac_destroy(&other);
    hierarchy_destroy(&hierarchy);
}

static void thermalise(Rig *rig, double beta) {
    Heatbath *heatbath = heatbath_create(rig->gauge, &(GaugeSettings){.beta = beta});
    rig_random_links(rig);
    for (int sweep = 0; sweep < 10; sweep++)
        heatbath_sweep(heatbath, test_stream(sweep), 1);
    heatbath_destroy(heatbath);
    rig_set_links(rig, gathered(&rig->gauge->links));
}

// Near the critical kappa of beta = 6, where the coarse levels matter.
static Hierarchy light_hierarchy(Rig *rig, double beta) {
    if (comm_size(rig->domain->comm) > 1)
        skip(); // the counts depend on the blocks
    thermalise(rig, beta);
    return hierarchy_create(rig, &(QuarkSettings){.kappa = 0.165}, 4);
}

// After a gauge transformation, the old vectors would take 1.6 times the iterations.
static void the_subspace_follows_the_links(void **state) {
    Rig *rig = *state;
    Hierarchy hierarchy = light_hierarchy(rig, 6.0);
    const SolveReport before = solve_noise(rig, &hierarchy.dirac);
    Symmetry symmetry = symmetry_create(rig, (int[4]){0});
    rig_set_links(rig, transformed_links(&symmetry, &rig->links));
    const SolveReport after = solve_noise(rig, &hierarchy.dirac);
    assert_at_most(after.iterations[0], 1.25 * before.iterations[0]);
    assert_int_equal(before.improvements + after.improvements, 0);
    host_destroy(&symmetry.rotation);
    hierarchy_destroy(&hierarchy);
}

static void the_subspace_is_refreshed_when_iterations_rise(void **state) {
    Rig *rig = *state;
    Hierarchy hierarchy = light_hierarchy(rig, 4.0);
    const SolveReport easy = solve_noise(rig, &hierarchy.dirac);
    thermalise(rig, 6.0);
    const SolveReport hard = solve_noise(rig, &hierarchy.dirac);
    assert_true(hard.iterations[0] > 1.3 * easy.iterations[0] && hard.improvements == 0);
    assert_int_equal(solve_noise(rig, &hierarchy.dirac).improvements, 1);
    assert_int_equal(solve_noise(rig, &hierarchy.dirac).improvements, 0);
    hierarchy_destroy(&hierarchy);
}

static void it_is_the_last_resort_of_a_slow_krylov_solve(void **state) {
    Rig *rig = *state;
    if (comm_size(rig->domain->comm) > 1)
        skip();
    rig_smooth_links(rig);
    Dirac dirac = dirac_create(rig->hopping, &WILSON);
    const MultigridSettings settings = {.vectors = (int[]){8},
                                        .vector_count = 1,
                                        .smoothing = 8,
                                        .passes = 1,
                                        .coarse_tolerance = 0.1,
                                        .twist_factor = 1};
    for (int patience = 5; patience <= 5000; patience *= 1000) {
        Standby *standby = standby_create(
            &(StandbyPlan){MULTIGRID_AS_LAST_RESORT, settings, WIDTH, dirac, patience});
        dirac.solver = standby_solver(standby, 0, &WILSON);
        standby_begin(standby, test_stream(1));
        assert_int_equal(solve_noise(rig, &dirac).multigrid_solves, patience == 5);
        standby_destroy(standby);
    }
    dirac_destroy(&dirac);
}

static double saving_at(Rig *rig, double kappa) {
    const SolverSettings settings = {.tolerance = 1e-10};
    Dirac dirac = dirac_create(rig->hopping, &(QuarkSettings){.kappa = kappa});
    double saving = 0;
    assert_ok(rig, multigrid_saving(&dirac, &settings, &saving, &rig->error));
    dirac_destroy(&dirac);
    return saving;
}

static void only_a_hard_solve_promises_a_saving(void **state) {
    if (comm_size(((Rig *)*state)->domain->comm) > 1)
        skip();
    thermalise(*state, 6.0);
    assert_true(saving_at(*state, 0.12) < 0);
    assert_true(saving_at(*state, 0.2) >= MULTIGRID_SETUP_COST);
}

static void a_shared_gpu_has_no_room_for_it(void **state) {
    const Rig *rig = *state;
    const Domain large = {
        .device = device_open_typical(rig->domain->comm, &(DeviceSettings){.memory = NAN}),
        .lattice.local_volume = 1 << 21};
    const MultigridPlan plan = {1, {{{4, 4, 4, 4}, 24}}};
    assert_true(multigrid_is_candidate(large.device, &large.lattice, &plan, &(SolverSettings){0}));
    ((DeviceInfo *)device_info(large.device))->is_shared = true;
    assert_false(multigrid_is_candidate(large.device, &large.lattice, &plan, &(SolverSettings){0}));
    device_close(large.device);
}

Suite MULTIGRID_TESTS = {
    TEST(only_a_hard_solve_promises_a_saving),
    TEST(it_is_the_last_resort_of_a_slow_krylov_solve),
    TEST(a_shared_gpu_has_no_room_for_it),
    TEST(the_subspace_follows_the_links),
    TEST(the_subspace_is_refreshed_when_iterations_rise),
    TEST(prolongators_are_orthonormal),
    TEST(the_prolongator_keeps_chirality),
    TEST(coarse_operators_are_galerkin_products),
    TEST(the_coarsest_level_is_inverted_outright),
    TEST(an_agglomerated_level_has_the_matrix_of_the_split_one),
    TEST(another_mass_only_shifts_the_coarse_operator),
    TEST(one_setup_solves_other_quarks_and_adjoints),
    {0},
};
