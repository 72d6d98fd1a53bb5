// The staged hops of AMD's and Intel's GPUs must give the bits of the plain ones, which the other
// suites check. The device is passed off as one of those, and needs device.lanes = false.
#include <stdlib.h>

#include "base/memory.h"
#include "field/linear.h"
#include "fixture.h"

enum { COLUMNS = 2, MOST_SUMS = 8 };

static const int SUM_COUNTS[] = {
    [FUSED_NORM] = 1,    [FUSED_OVERLAP] = 2, [FUSED_MINIMISE] = 8, [FUSED_CONJUGATE] = 4,
    [FUSED_DESCEND] = 2, [FUSED_RELAX] = 0,   [FUSED_RECUR] = 0};

typedef struct {
    HostField out;
    double sums[COLUMNS * MOST_SUMS];
} Outcome;

static Field random_field(const Dirac *dirac, int bits, int index) {
    Field wide = dirac_field(dirac, ODD, COLUMNS), field = field_in_precision(&wide, bits);
    field_gaussian(&wide, test_stream(index), 1);
    field_copy(&field, &wide);
    field_destroy(&wide);
    return field;
}

static Outcome outcome_of(const Dirac *dirac, int bits, ReductionKind kind, Vendor vendor) {
    Device *device = dirac_gauge(dirac)->domain->device;
    Field in = random_field(dirac, bits, 1), other = random_field(dirac, bits, 2),
          out = random_field(dirac, bits, 3), wide = field_in_precision(&out, 64);
    const ColumnState running[COLUMNS] = {{.alpha = {0.3}}, {.alpha = {-0.7}}};
    Buffer *states = buffer_acquire(device, sizeof running);
    buffer_write(states, 0, sizeof running, running);
    dirac_prepare(dirac, bits);

    DeviceInfo *info = (DeviceInfo *)device_info(device);
    const Vendor real = info->vendor;
    info->vendor = vendor;
    Sums sums = sums_by_tiles(&out);
    const Operator m = dirac_schur(dirac);
    operator_apply_fused(&m, &out, &in, kind % 2 ? ADJOINT : PLAIN,
                         (FusedReduction){kind, states, &other, &sums, 0.5f - 0.25f * I});
    info->vendor = real;

    field_copy(&wide, &out);
    Outcome outcome = {gathered(&wide)};
    if (SUM_COUNTS[kind])
        sums_global(&sums, SUM_COUNTS[kind], outcome.sums);
    sums_destroy(&sums);
    buffer_release(states);
    Field *fields[] = {&in, &other, &out, &wide};
    for (int i = 0; i < COUNT_OF(fields); i++)
        field_destroy(fields[i]);
    return outcome;
}

static void compare(Rig *rig, QuarkSettings quark, int bits) {
    assert_int_equal(rig->domain->lanes, 1);
    Dirac dirac = dirac_create(rig->hopping, &quark);
    for (ReductionKind kind = FUSED_NONE; kind <= FUSED_RECUR; kind++) {
        const Outcome plain = outcome_of(&dirac, bits, kind, VENDOR_NONE);
        const Outcome staged = outcome_of(&dirac, bits, kind, VENDOR_AMD);
        assert_at_most(mismatch(staged.out, plain.out), 0);
        assert_memory_equal(staged.sums, plain.sums, sizeof plain.sums);
    }
    dirac_destroy(&dirac);
}

static void wilson_hops_agree(void **state) {
    compare(*state, (QuarkSettings){.kappa = 0.12, .mu = 0.1}, 16);
    compare(*state, (QuarkSettings){.kappa = 0.12, .mu = 0.1, .csw = 1.3}, 32);
}

static void doublet_hops_agree(void **state) {
    const QuarkSettings doublet = {
        .action = QUARK_DOUBLET, .kappa = 0.12, .mu = 0.2, .epsilon = 0.1, .csw = 1.3};
    compare(*state, doublet, 64);
}

static void staggered_hops_agree(void **state) {
    compare(*state, (QuarkSettings){.action = QUARK_STAGGERED, .mass = 0.1}, 64);
    compare(*state, (QuarkSettings){.action = QUARK_STAGGERED, .mass = 0.1, .links = {LINKS_HISQ}},
            32);
}

Suite STAGED_TESTS = {
    TEST(wilson_hops_agree),
    TEST(doublet_hops_agree),
    TEST(staggered_hops_agree),
    {0},
};
