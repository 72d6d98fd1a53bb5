#include "multigrid/matrix.h"

static bool apply_schur_fused(const void *context, Field *out, const Field *in, Adjoint adjoint,
                              FusedReduction fused) {
    const FineOperator *fine = context;
    const Operator m = dirac_schur(&fine->dirac);
    operator_apply_fused(&m, out, in, adjoint_product(adjoint, fine->adjoint), fused);
    return true;
}

static void apply_schur(const void *context, Field *out, const Field *in, Adjoint adjoint) {
    apply_schur_fused(context, out, in, adjoint, (FusedReduction){0});
}

static void apply(const void *context, Spinor *out, const Spinor *in) {
    const FineOperator *fine = context;
    dirac_apply(&fine->dirac, out, in, fine->adjoint);
}

static void apply_direction(const void *context, Field *out, const Field *in, int dir,
                            const Buffer *sites, int count) {
    const FineOperator *fine = context;
    const HopDirection term = {.dir = dir, .factor = 1, .sites = sites, .count = count};
    fine->dirac.kind->apply_direction(&fine->dirac, out, in, term, fine->adjoint);
}

static void complete_even(const void *context, Field *even, const Field *odd) {
    const FineOperator *fine = context;
    dirac_complete_even(&fine->dirac, even, odd, fine->adjoint, NULL);
}

LevelMatrix fine_matrix(const FineOperator *fine) {
    const Operator schur = {.context = fine,
                            .apply = apply_schur,
                            .apply_fused = apply_schur_fused,
                            .needs_cg = dirac_schur(&fine->dirac).needs_cg};
    return (LevelMatrix){.schur = schur,
                         .apply = apply,
                         .apply_direction = apply_direction,
                         .complete_even = complete_even};
}
