#include "solver/operator.h"

#include "field/linear.h"

void operator_apply_fused(const Operator *m, Field *out, const Field *in, Adjoint adjoint,
                          FusedReduction fused) {
    if (m->apply_fused && m->apply_fused(m->context, out, in, adjoint, fused))
        return;
    Field image = field_like(in);
    operator_apply(m, &image, in, adjoint);
    Kernel kernel = layout_kernel(in->layout, "solver/reduce.cl", "reduce_image");
    kernel_define(&kernel, "SITES_PER_PARTIAL", sites_per_partial(in));
    LAUNCH(in->domain->device, kernel, field_range(in), ARG_FIELD(out), ARG_FIELD(&image),
           ARG_FIELD(in), ARG_INT(in->sites), ARG_FUSED(fused));
    field_destroy(&image);
}

void operator_apply_normal(const Operator *m, Field *out, Field *halfway, const Field *in) {
    operator_apply(m, halfway, in, ADJOINT);
    operator_apply(m, out, halfway, PLAIN);
}

double operator_inverse_form(const Operator *m, const Field *b, const Field *y) {
    Field image = field_like(y);
    operator_apply(m, &image, y, m->is_positive ? PLAIN : ADJOINT);
    const double form = field_real_dot(m->is_positive ? y : &image, &image);
    field_destroy(&image);
    return 2 * field_real_dot(b, y) - form;
}

static void apply_adjoint(const void *m, Field *out, const Field *in, Adjoint adjoint) {
    operator_apply(m, out, in, adjoint_product(adjoint, ADJOINT));
}

static bool apply_adjoint_fused(const void *m, Field *out, const Field *in, Adjoint adjoint,
                                FusedReduction fused) {
    operator_apply_fused(m, out, in, adjoint_product(adjoint, ADJOINT), fused);
    return true;
}

Operator operator_adjoint(const Operator *m) {
    return (Operator){.context = m,
                      .apply = apply_adjoint,
                      .apply_fused = apply_adjoint_fused,
                      .needs_cg = m->needs_cg};
}
