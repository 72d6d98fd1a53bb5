#include "fermion/low_modes.h"

#include <math.h>

#include "fermion/kind.h"

// D + shift
typedef struct {
    Dirac dirac;
    double shift;
} Shifted;

static VectorSpace space_of(const Dirac *dirac) {
    const Gauge *gauge = dirac_gauge(dirac);
    return (VectorSpace){gauge->domain, dirac->kind->spins * gauge->colours,
                         dirac->kind->is_positive};
}

double low_modes_dimension(const QuarkSettings *quark, const int size[4], bool is_open,
                           int colours) {
    return vector_space_dimension(size, is_open, quark_spins(quark) * colours,
                                  quark_kind(quark)->is_positive);
}

static void apply_shifted(const void *context, Spinor *out, const Spinor *in, Adjoint adjoint,
                          Recurrence step) {
    const Shifted *d = context;
    dirac_recur(&d->dirac, out, in, adjoint, step);
    if (d->shift != 0)
        vectors_combine(out, 1, in, 1, &(double complex){step.weight * d->shift});
}

static void apply_hermitian(const void *context, Spinor *out, const Spinor *in) {
    const Shifted *d = context;
    const bool is_doublet = quark_is_doublet(&d->dirac.quark);
    const SiteMatrix i_gamma5 = {.twist = !is_doublet, .mixed_twist = is_doublet};
    Spinor turned = spinor_like(in);
    apply_shifted(d, out, in, PLAIN, (Recurrence){1, 0, in});
    for (Subset parity = EVEN; parity <= ODD; parity++)
        site_matrix_apply(i_gamma5, dirac_gauge(&d->dirac)->colours, &turned.parity[parity],
                          &out->parity[parity]);
    vectors_combine(out, 0, &turned, 1, &(double complex){-I});
    spinor_destroy(&turned);
}

static void apply_schur(const void *context, Spinor *out, const Spinor *in) {
    const Operator m = dirac_schur(context);
    operator_apply(&m, &out->parity[ODD], &in->parity[ODD], PLAIN);
}

// Without a mass, the rescaled Schur complement is -H^2 / 4.
static bool find_staggered(Eigenpairs *found, const Dirac *dirac, const EigenSettings *settings,
                           Error *error) {
    Dirac massless = dirac_rescaled(dirac);
    massless.quark.mass = 0;
    const EigenProblem problem = {space_of(dirac), &massless, apply_schur};
    const bool ok = eigenpairs_find(found, &problem, settings, error);
    for (int i = 0; i < found->count; i++)
        found->values[i] = sqrt(fabs(found->values[i]));
    found->norm = sqrt(found->norm);
    return ok;
}

bool low_modes_find_shifted(Eigenpairs *found, const Dirac *dirac, double shift,
                            const EigenSettings *settings, Error *error) {
    const EigenProblem problem = {space_of(dirac), &(Shifted){*dirac, shift}, apply_hermitian,
                                  apply_shifted};
    return eigenpairs_find(found, &problem, settings, error);
}

bool low_modes_find(Eigenpairs *found, Hopping *hopping, const QuarkSettings *quark,
                    const EigenSettings *settings, Error *error) {
    QuarkSettings untwisted = *quark;
    untwisted.mu = quark_is_doublet(quark) ? quark->mu : 0;
    Dirac dirac = dirac_create(hopping, &untwisted);
    const bool ok = dirac.kind->is_positive
                        ? find_staggered(found, &dirac, settings, error)
                        : low_modes_find_shifted(found, &dirac, 0, settings, error);
    dirac_destroy(&dirac);
    return ok;
}
