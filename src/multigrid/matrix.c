#include "multigrid/matrix.h"

static void apply_schur(const void *context, Field *out, const Field *in, Adjoint adjoint,
                        Finish finish) {
    const FineOperator *fine = context;
    const Operator m = dirac_schur(&fine->dirac);
    m.apply(m.context, out, in, adjoint == fine->adjoint ? PLAIN : ADJOINT, finish);
}

static void apply(const void *context, Spinor *out, const Spinor *in) {
    const FineOperator *fine = context;
    dirac_apply(&fine->dirac, out, in, fine->adjoint);
}

static void apply_way(const void *context, Field *out, const Field *in, int way,
                      const Buffer *sites, int count) {
    const FineOperator *fine = context;
    hopping_apply_way(fine->dirac.hopping, out, in, (Way){way, -fine->dirac.kappa, sites, count},
                      fine->adjoint);
}

static void complete_even(const void *context, Field *even, const Field *odd) {
    const FineOperator *fine = context;
    dirac_complete_even(&fine->dirac, even, odd, fine->adjoint, NULL);
}

LevelMatrix fine_matrix(const FineOperator *fine) {
    return (LevelMatrix){
        {fine, apply_schur, dirac_schur(&fine->dirac).needs_cg}, apply, apply_way, complete_even};
}
