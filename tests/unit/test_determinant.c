// Dense matrices, so only for a tiny lattice.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "fixture.h"

static void swap_rows(double complex *a, double complex *b, int n) {
    for (int k = 0; k < n; k++) {
        const double complex kept = a[k];
        a[k] = b[k];
        b[k] = kept;
    }
}

// Destroys a matrix of n by n numbers.
static double complex dense_log_determinant(double complex *matrix, int n) {
    double complex sum = 0;
    for (int i = 0; i < n; i++) {
        double complex *row = matrix + (size_t)i * n, *end = matrix + (size_t)n * n;
        for (double complex *other = row + n; other < end; other += n) {
            if (cabs(other[i]) > cabs(row[i])) {
                swap_rows(row, other, n);
                sum += I * M_PI;
            }
            const double complex factor = other[i] / row[i];
            for (int k = i; k < n; k++)
                other[k] -= factor * row[k];
        }
        sum += clog(row[i]);
    }
    return sum;
}

static double complex log_determinant_of_reference(const ReferenceDirac *dirac) {
    HostField unit =
        host_create(dirac->links->size, 1, quark_spins(&dirac->quark) * host_colours(dirac->links));
    const int n = host_count(&unit);
    double complex *matrix = allocate((size_t)n * n, sizeof *matrix);
    for (int i = 0; i < n; i++) {
        unit.data[i] = 1;
        HostField image = reference_dirac(dirac, &unit);
        memcpy(matrix + (size_t)i * n, image.data, n * sizeof *matrix);
        host_destroy(&image);
        unit.data[i] = 0;
    }
    const double complex result = dense_log_determinant(matrix, n);
    free(matrix);
    host_destroy(&unit);
    return result;
}

static double complex log_determinant_on_odd_sites(const Rig *rig, const Dirac *dirac) {
    const Operator m = dirac_schur(dirac);
    Field in = dirac_field(dirac, ODD, 1), out = field_like(&in);
    HostField unit = host_create(rig->links.size, 1, in.layout.components);
    const int all = host_count(&unit);
    double complex *matrix = allocate((size_t)all * all / 4, sizeof *matrix), *next = matrix;
    for (int i = 0; i < all; i++) {
        if (site_parity(host_point(&unit, i / unit.components).x) == EVEN)
            continue;
        unit.data[i] = 1;
        scatter(&in, &unit);
        unit.data[i] = 0;
        operator_apply(&m, &out, &in, PLAIN);
        HostField image = gathered(&out);
        for (int j = 0; j < all; j++)
            if (site_parity(host_point(&unit, j / unit.components).x) == ODD)
                *next++ = image.data[j];
        host_destroy(&image);
    }
    const double complex result = dense_log_determinant(matrix, all / 2);
    free(matrix);
    field_destroy(&in);
    field_destroy(&out);
    host_destroy(&unit);
    return result;
}

static void the_schur_complement_keeps_the_determinant(void **state) {
    Rig *rig = *state;
    for (int i = 0; i < 9; i++) {
        const QuarkSettings quark = {.action = i % 3 == 2 ? QUARK_DOUBLET : QUARK_WILSON,
                                     .kappa = 0.2,
                                     .mu = i % 3 ? 0.3 : 0,
                                     .epsilon = i % 3 == 2 ? 0.5 : 0,
                                     .csw = i < 3 ? 0 : 0.9,
                                     .cF = 1.2,
                                     .clover = i < 6 ? CLOVER_LINEAR : CLOVER_EXPONENTIAL};
        Dirac dirac = dirac_create(rig->hopping, &quark);
        const double even = dirac.kind->even_determinant(&dirac).log_size;
        const ReferenceDirac reference = {&rig->links, BOUNDARY, quark};
        assert_close(exp(even + creal(log_determinant_on_odd_sites(rig, &dirac) -
                                      log_determinant_of_reference(&reference))),
                     1, 1e-10);
        dirac_destroy(&dirac);
    }
}

// An action S = phi^+ K phi stands for the weight 1 / det K. The terms' phi = B eta have
// S = |eta|^2, so their weights are |det B|^2, with B = W^-1 M.
static double log_weight(const Rig *rig, const Dirac *dirac, const TermPlan *term) {
    const Dirac lighter = dirac_shifted(dirac, 2 * dirac->quark.kappa * term->factor.shift);
    const Dirac heavier = dirac_shifted(dirac, 2 * dirac->quark.kappa * term->factor.next_shift);
    const double below =
        term->factor.type == FACTOR_RATIO ? creal(log_determinant_on_odd_sites(rig, &heavier)) : 0;
    return 2 * (creal(log_determinant_on_odd_sites(rig, &lighter)) - below);
}

static void the_planned_terms_multiply_to_the_determinant(void **state) {
    Rig *rig = *state;
    QuarkSettings quark = {"q",
                           .kappa = 0.1,
                           .mu = 0.3,
                           .csw = 0.9,
                           .cF = 1.2,
                           .flavours = 4,
                           .hasenbusch = (double[]){0.5, 2},
                           2};
    const ActionPlan plan = action_plan(&(ActionSettings){.quarks = &quark, .quark_count = 1});
    Action action = rig_action(rig, &quark, 1, (HmcSolver){0});
    double sum = 0;
    for (int i = 1; i < plan.count; i++) {
        double value = 0;
        if (plan.terms[i].make == determinant_term)
            assert_ok(rig, action_of_term(&action, i, NULL, &value, &rig->error));
        sum += plan.terms[i].make == determinant_term
                   ? -value
                   : log_weight(rig, &action.diracs[0], &plan.terms[i]);
    }
    const ReferenceDirac reference = {&rig->links, BOUNDARY, quark};
    assert_close(exp(sum), exp(4 * creal(log_determinant_of_reference(&reference))), 1e-10);
    action_destroy(&action);
}

// With X = M M^+, the weight is det (X + mu0^2)^2 / (X + 2 mu0^2).
static void the_regulated_terms_multiply_to_their_weight(void **state) {
    Rig *rig = *state;
    QuarkSettings quark = {"q",
                           .kappa = 0.15,
                           .cF = 1,
                           .flavours = 2,
                           .regulator = 0.4,
                           .hasenbusch = (double[]){0.5, 2},
                           2};
    const ActionPlan plan = action_plan(&(ActionSettings){.quarks = &quark, .quark_count = 1});
    const Dirac dirac = dirac_create(rig->hopping, &quark);
    double sum = 0;
    for (int i = 1; i < plan.count; i++)
        sum += log_weight(rig, &dirac, &plan.terms[i]);
    const double once = log_weight(rig, &dirac, &(TermPlan){.factor = {FACTOR_PAIR, .shift = 0.4}});
    const double twice =
        log_weight(rig, &dirac, &(TermPlan){.factor = {FACTOR_PAIR, .shift = sqrt(0.32)}});
    assert_close(exp(sum), exp(2 * once - twice), 1e-10);
}

static void the_staggered_schur_complement_keeps_the_determinant(void **state) {
    Rig *rig = *state;
    if (rig->domain->lattice.is_open)
        skip();
    const QuarkSettings quark = {.action = QUARK_STAGGERED, .mass = 0.3};
    const Dirac dirac = dirac_create(rig->hopping, &quark);
    const double even = log(quark.mass) * rig->gauge->colours * rig->links.volume / 2;
    assert_close(
        cexp(even + log_determinant_on_odd_sites(rig, &dirac)),
        cexp(log_determinant_of_reference(&(ReferenceDirac){&rig->links, BOUNDARY, quark})), 1e-10);
}

Suite DETERMINANT_TESTS = {
    TEST(the_staggered_schur_complement_keeps_the_determinant),
    TEST(the_schur_complement_keeps_the_determinant),
    TEST(the_regulated_terms_multiply_to_their_weight),
    TEST(the_planned_terms_multiply_to_the_determinant),
    {0},
};
