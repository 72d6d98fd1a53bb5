// What the unit tests share. Comparisons use whole fields, so all ranks pass or fail together.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "dirac/dirac.h"
#include "reference.h"

// The state of every test.
typedef struct {
    Domain *domain;
    Gauge *gauge;     // random at the start of each test
    HostField links;  // a copy of that
    Hopping *hopping; // with BOUNDARY
    Log log;
    Error error;
} Fixture;

extern const double BOUNDARY[4];

int fixture_reset(void **state);
#define TEST(function) cmocka_unit_test_setup(function, fixture_reset)

// A table of tests, which ends with a zeroed entry.
typedef const struct CMUnitTest Suite[];
extern Suite FIELD_TESTS, GAUGE_TESTS, DIRAC_TESTS, DETERMINANT_TESTS, SOLVER_TESTS, FORCE_TESTS,
    HMC_TESTS;

RandomStream test_stream(int index);

// Random links near those of a real ensemble, on which solves and trajectories are well behaved.
void fixture_smooth_links(Fixture *fixture);

// Replaces the links, on the device and in the copy. Takes over `links`.
void fixture_set_links(Fixture *fixture, HostField links);

// Between whole fields and the device, in any precision. A missing parity comes back as zeros.
HostField gathered(const Field *field);
HostField gathered_spinor(const Spinor *psi);
void scatter(Field *field, const HostField *whole);
Spinor scattered_spinor(const Gauge *gauge, const HostField *whole);

HostField random_host_field(const Fixture *fixture, int columns, int components, int index);

// A random gauge transformation followed by a translation: g(x) f(x + shift).
typedef struct {
    HostField rotation;
    int shift[4];
} Symmetry;

Symmetry symmetry_create(const Fixture *fixture, const int shift[4]);
HostField transformed_links(const Symmetry *symmetry, const HostField *links);
HostField transformed_spinor(const Symmetry *symmetry, const HostField *psi);
HostField transformed_algebra(const Symmetry *symmetry, const HostField *algebra);

// The largest difference over the largest entry of `expected`. Destroys both.
double mismatch(HostField found, HostField expected);
HostField host_copy(const HostField *field);

void check_at_most(double value, double limit, const char *what, const char *file, int line);
#define assert_at_most(value, limit) check_at_most(value, limit, #value, __FILE__, __LINE__)
#define assert_close(found, expected, tolerance) \
    assert_at_most(cabs((double complex)(found) / (expected)-1), tolerance)

// For a call that takes &fixture->error.
#define assert_ok(fixture, call)                   \
    do {                                           \
        if (!(call))                               \
            fail_msg("%s", (fixture)->error.text); \
    } while (0)
