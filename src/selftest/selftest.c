#include "selftest/selftest.h"

#include <math.h>

#include "base/memory.h"
#include "gauge/heatbath.h"
#include "selftest/invariants.h"

void selftest_choose_lattice(LatticeSettings *settings, int ranks) {
    static const int UNDIVIDED[4] = {4, 6, 4, 8}, FOR_EACH_RANK[4] = {2, 2, 2, 4};
    if (settings->size[0])
        return;
    int *grid = settings->grid;
    if (!grid[0]) {
        grid[0] = grid[1] = grid[2] = grid[3] = 1;
        for (int factor = 2, mu = 3; ranks > 1; factor++)
            for (; ranks % factor == 0; ranks /= factor, mu = (mu + 1) % 4)
                grid[mu] *= factor;
    }
    for (int mu = 0; mu < 4; mu++)
        settings->size[mu] = grid[mu] > 1 ? grid[mu] * FOR_EACH_RANK[mu] : UNDIVIDED[mu];
}

typedef struct {
    Rig rig;
    Log *log;
    int checks, failures;
} Selftest;

static void report(Selftest *test, const char *subject, const char *claim, double deviation,
                   double limit) {
    const bool holds = deviation <= limit;
    log_line(test->log, "%-4s %-14s %-46s %8.1e (limit %.0e)", holds ? "ok" : "FAIL", subject,
             claim, deviation, limit);
    if (!holds && test->rig.error.status != STATUS_OK)
        log_line(test->log, "     %s", test->rig.error.text);
    test->rig.error = (Error){0};
    test->checks++;
    test->failures += !holds;
}

// The reference takes c1, and the device the paths if there are any.
static const PathSettings LOOPS[] = {PATH(1 + 8 * 0.331, 1, 2, -1, -2),
                                     PATH(-0.331, 1, 1, 2, -1, -1, -2)};
static const struct {
    const char *name;
    GaugeSettings settings;
} GAUGE_ACTIONS[] = {
    {"plaquette", {.beta = 2.6, .cG = 1.3}},
    {"Iwasaki", {.beta = 2.6, .c1 = -0.331, .cG = 1.3}},
    {"paths", {.beta = 2.6, .c1 = -0.331, .cG = 1.3, .paths = {LOOPS, COUNT_OF(LOOPS)}}}};

static void check_gauge(Selftest *test) {
    Rig *rig = &test->rig;
    rig_random_links(rig);
    report(test, "noise", "does not depend on the process grid", random_field_deviation(rig), 0);
    report(test, "loops", "match the reference", loops_deviation(rig), 1e-14);
    for (int i = 0; i < COUNT_OF(GAUGE_ACTIONS); i++) {
        const GaugeSettings settings = GAUGE_ACTIONS[i].settings;
        const char *name = GAUGE_ACTIONS[i].name;
        rig_random_links(rig);
        report(test, name, "force matches the reference", gauge_force_deviation(rig, &settings),
               1e-13);
        if (!loops_repeat_a_link(&settings, rig->domain->lattice.size))
            report(test, name, "overrelaxation keeps the action",
                   overrelaxation_deviation(rig, &settings), 1e-13);
    }
}

static void check_quark(Selftest *test, const QuarkSettings *quark) {
    Rig *rig = &test->rig;
    rig_random_links(rig);
    report(test, quark->name, "D matches the reference in 64 bit",
           dirac_deviation(rig, quark, 64, 1), 1e-13);
    report(test, quark->name, "D matches the reference in 32 bit",
           dirac_deviation(rig, quark, 32, 1), 1e-5);
    report(test, quark->name, "gamma5 D(mu) gamma5 = D(-mu)^+", adjoint_deviation(rig, quark),
           1e-12);
    rig_smooth_links(rig);
    HostField source = random_host_field(rig, 1, quark_components(rig, quark), 0);
    for (SolverMethod method = METHOD_CG; method <= METHOD_BICGSTAB; method++) {
        const SolverSettings solver = {method, .tolerance = 1e-12, .max_iterations = 5000};
        SolveReport solves = {0};
        report(test, quark->name,
               method == METHOD_CG ? "CG reaches the true residual"
                                   : "BiCGStab reaches the true residual",
               reference_residuals(rig, quark, &source, &solver, &solves).of[0], 1e-12);
    }
    host_destroy(&source);
}

static void check_dynamics(Selftest *test, QuarkSettings *quarks, int count) {
    Rig *rig = &test->rig;
    Action action = rig_action(rig, quarks, count, (HmcSolver){0});
    for (int i = 0; i < action.term_count; i++) {
        const Term *term = action.terms[i];
        report(test, term->name, "force is the derivative of the action",
               force_deviation(rig, &action, i), 1e-8);
        if (term->methods->refresh)
            report(test, term->name, "action after a refresh is that of its noise",
                   refresh_deviation(rig, &action, i), 1e-10);
    }
    const Integrator integrator = {
        0.5, {{SCHEME_FORCE_GRADIENT, 1}, {SCHEME_OMF2, 2}}, 2, .level_of_term = {1}};
    report(test, "trajectory", "is reversible", reversibility_deviation(rig, &action, &integrator),
           1e-10);
    report(test, "tuning", "the terms' shares add up to dH",
           violations_deviation(rig, &action, &integrator), 1e-6);
    action_destroy(&action);
}

static void check_chiral_quarks(Selftest *test) {
    Rig *rig = &test->rig;
    const QuarkSettings moebius = {
        .action = QUARK_DOMAIN_WALL, .mass = 0.3, .height = 1.2, .slices = 4, .b = 1.5, .c = 0.5};
    QuarkSettings overlap = {
        .action = QUARK_OVERLAP, .height = 1.2, .modes = 2, .sign_tolerance = 1e-10};
    report(test, "domain-wall", "solves obey the axial Ward identity",
           ward_identity_deviation(rig, &moebius), 1e-9);
    report(test, "overlap", "Ginsparg-Wilson holds within its stated error",
           ginsparg_wilson_deviation(rig, &overlap), 1);
    overlap.mass = 1;
    report(test, "overlap", "solves obey the axial Ward identity",
           ward_identity_deviation(rig, &overlap), 1e-9);
}

static void check_measurements(Selftest *test, const QuarkSettings *wilson) {
    Rig *rig = &test->rig;
    report(test, "gauge fixing", "keeps the loops, and ends at a maximum",
           gauge_fixing_deviation(rig), 1e-12);
    if (lattice_dimensions(&rig->domain->lattice) < 4)
        return;
    report(test, "eigenvalues", "agree with a solve", eigenvalue_deviation(rig, wilson), 1e-9);
    report(test, "quark loops", "match those of a static quark", quark_loop_deviation(rig), 1e-8);
    report(test, "three-point", "functions conserve the charge", charge_deviation(rig, wilson),
           1e-7);
    check_chiral_quarks(test);
}

static void check_all(Selftest *test, Device *device, const Lattice *lattice, int colours,
                      QuarkSettings *quarks, int count) {
    log_line(test->log, "%s in time:", TIME_BOUNDARIES[lattice->is_open]);
    test->rig = rig_create(domain_create(device, lattice), colours);
    check_gauge(test);
    for (int i = 0; i < count; i++)
        if (quarks[i].links.scheme == LINKS_PLAIN) // the reference has no others
            check_quark(test, &quarks[i]);
    check_dynamics(test, quarks, count);
    if (!lattice->is_open)
        check_measurements(test, &quarks[0]);
    rig_destroy(&test->rig);
    domain_destroy(test->rig.domain);
}

static bool fits_long_links(const Lattice *lattice) {
    const int *n = lattice->local;
    return n[0] >= 4 && n[1] >= 4 && n[2] >= 4 && n[3] >= 4;
}

typedef struct {
    QuarkSettings *quarks;
    int count;
} Sea;

bool selftest_run(Device *device, Lattice lattice, int time_boundary, int colours, Log *log,
                  Error *error) {
    QuarkSettings periodic[] = {
        {"wilson", .kappa = 0.11, .flavours = 1, .pole_splits = (double[]){4},
         .pole_split_count = 1},
        {"twisted", .kappa = 0.1, .mu = 0.3, .csw = 1.2, .flavours = 2,
         .hasenbusch = (double[]){1.5}, .hasenbusch_count = 1},
        {"staggered", .flavours = 3, .action = QUARK_STAGGERED, .mass = 0.4},
        {"hisq", .flavours = 2, .action = QUARK_STAGGERED, .mass = 0.4,
         .links = {LINKS_HISQ, .naik_epsilon = -0.3}, .hasenbusch = (double[]){1},
         .hasenbusch_count = 1},
    };
    QuarkSettings open[] = {
        {"stout", .kappa = 0.1, .csw = 1.2, .cF = 1.4, .flavours = 2, .regulator = 1,
         .links.stout = {0.1, 2, true, .given = 1}},
        {"exp-doublet", .action = QUARK_DOUBLET, .kappa = 0.1, .mu = 0.6, .epsilon = 0.4,
         .csw = 1.5, .cF = 0.8, .clover = CLOVER_EXPONENTIAL},
    };
    QuarkSettings in_fewer_dimensions[] = {
        {"staggered", .flavours = 1, .has_two_tastes = true, .action = QUARK_STAGGERED,
         .mass = 0.4},
        {"stout", .flavours = 2, .has_two_tastes = true, .action = QUARK_STAGGERED, .mass = 0.4,
         .links.stout = {0.1, 2, true, .given = 1}},
    };
    Sea seas[] = {[TIME_PERIODIC] = {periodic, COUNT_OF(periodic) - !fits_long_links(&lattice)},
                  [TIME_OPEN] = {open, COUNT_OF(open)}};
    if (lattice_dimensions(&lattice) < 4) {
        seas[TIME_PERIODIC] = (Sea){in_fewer_dimensions, COUNT_OF(in_fewer_dimensions)};
        seas[TIME_OPEN].count = 0;
    }
    Selftest test = {.log = log};
    lattice.is_open = false;
    if (time_boundary != TIME_OPEN)
        check_all(&test, device, &lattice, colours, seas[TIME_PERIODIC].quarks,
                  seas[TIME_PERIODIC].count);
    lattice.is_open = true;
    if (time_boundary != TIME_PERIODIC && lattice.size[3] >= 4)
        check_all(&test, device, &lattice, colours, seas[TIME_OPEN].quarks, seas[TIME_OPEN].count);
    log_line(log, "%d of %d checks hold", test.checks - test.failures, test.checks);
    return !test.failures ||
           FAIL(error, STATUS_NUMERICAL,
                "results on %s with driver %s are wrong; do not use this setup for physics",
                device_info(device)->name, device_info(device)->driver);
}
