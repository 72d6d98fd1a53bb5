// What the unit tests share. The state of each is a Rig with random links.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "selftest/invariants.h"

int reset_rig(void **state);
#define TEST(function) cmocka_unit_test_setup(function, reset_rig)

// A table of tests, which ends with a zeroed entry.
typedef const struct CMUnitTest Suite[];
extern Suite FIELD_TESTS, GAUGE_TESTS, DIRAC_TESTS, CLOVER_TESTS, DETERMINANT_TESTS, SOLVER_TESTS,
    FORCE_TESTS, HMC_TESTS, HEATBATH_TESTS, RATIONAL_TESTS, MULTIGRID_TESTS, PATH_TESTS,
    STAGGERED_TESTS, DOUBLET_TESTS, OPEN_TESTS, STOUT_TESTS, IMPROVED_TESTS, STAGED_TESTS;

// A random gauge transformation followed by a translation: g(x) f(x + shift).
typedef struct {
    HostField rotation;
    int shift[4];
} Symmetry;

Symmetry symmetry_create(const Rig *rig, const int shift[4]);
HostField transformed_links(const Symmetry *symmetry, const HostField *links);
HostField transformed_spinor(const Symmetry *symmetry, const HostField *psi);
HostField transformed_algebra(const Symmetry *symmetry, const HostField *algebra);

// U_z = exp(i b x diag(1, ..., 1, 1 - N)) has the angle b in each x-z plaquette, and no other
// field. Returns b.
double set_abelian_links(Rig *rig);

// <F_a F_a> over <Laplacian of S> along a heatbath chain, which is 1 at the right temperature.
double schwinger_dyson_ratio(Rig *rig, GaugeSettings settings, int sweeps);

// The force, the heatbath and the noise of each term of a quark, and of the gauge action.
void check_terms(Rig *rig, QuarkSettings quark, HmcSolver solver, int expected_terms);

void check_at_most(double value, double limit, const char *what, const char *file, int line);
#define assert_at_most(value, limit) check_at_most(value, limit, #value, __FILE__, __LINE__)
#define assert_close(found, expected, tolerance) \
    assert_at_most(cabs((double complex)(found) / (expected)-1), tolerance)

// For a call that takes &rig->error.
#define assert_ok(rig, call)                   \
    do {                                       \
        if (!(call))                           \
            fail_msg("%s", (rig)->error.text); \
    } while (0)
