// The derivative of a hopping matrix by its links.
#include "dslash/hop_pass.h"

// For the links that start on one parity.
typedef struct {
    const Dslash *dslash;
    Subset here;
    double factor;
    const Spinor *x, *y;
    Field x_ghosts, y_ghosts; // on the other parity
} Bilinear;

#define ARG_QUARK(own, psi)                      \
    ARG_FIELD(&(own)->psi->parity[(own)->here]), \
        ARG_FIELD(&(own)->psi->parity[other_parity((own)->here)]), ARG_FIELD(&(own)->psi##_ghosts)
#define ARG_BILINEAR(own)                                                                 \
    ARG_QUARK(own, x), ARG_QUARK(own, y), ARG_VALUE((own)->factor), ARG_INT((own)->here), \
        ARG_VALUE((own)->dslash->hopping->phases)

static Pass pass_over(const Bilinear *own, const Spinor *psi, Adjoint adjoint) {
    return (Pass){.dslash = own->dslash,
                  .hop = {.in = &psi->parity[other_parity(own->here)]},
                  .adjoint = adjoint};
}

static Kernel kernel_of(const Bilinear *own, const char *name) {
    Pass pass = pass_over(own, own->x, PLAIN);
    pass.ghosts = &own->x_ghosts;
    return pass_kernel(&pass, own->dslash->kind->force_file, name);
}

static void add_force(const Bilinear *own, LinkDerivative *derivative) {
    const Gauge *links = dslash_links(own->dslash);
    Field *force = derivative_force(derivative, links);
    const Kernel kernel = kernel_of(own, "hop_force");
    SWEEP(((Sweep){force->domain, own->here, .columns = 4}), kernel, ARG_FIELD(force),
          ARG_FIELD(&links->links), ARG_BILINEAR(own), ARG_EDGES(links));
}

static void add_matrices(const Bilinear *own, LinkDerivative *derivative) {
    const Dslash *dslash = own->dslash;
    const Gauge *thin = dslash->hopping->gauge;
    const bool has_long = pipeline_has_long_links(&dslash->links->pipeline);
    const Field *by_fat = derivative_matrices(&derivative->links, thin),
                *by_long = has_long ? derivative_matrices(&derivative->long_links, thin) : NULL,
                *by_base =
                    dslash->naik_epsilon != 0 ? derivative_matrices(&derivative->base, thin) : NULL;
    const Kernel kernel = kernel_of(own, "hop_derivative");
    SWEEP(((Sweep){thin->domain, own->here, .columns = 4}), kernel, ARG_FIELD(by_fat),
          ARG_IF_ANY(by_long), ARG_IF_ANY(by_base), ARG_BILINEAR(own),
          ARG_VALUE(dslash->naik_epsilon));
}

void dslash_add_derivative(const Dslash *dslash, LinkDerivative *derivative, double factor,
                           const Spinor *y, const Spinor *x) {
    for (Subset here = EVEN; here <= ODD; here++) {
        Bilinear own = {dslash, here, factor, x, y};
        const Pass on_x = pass_over(&own, x, PLAIN), on_y = pass_over(&own, y, ADJOINT);
        own.x_ghosts = pass_exchange(&on_x);
        own.y_ghosts = pass_exchange(&on_y);
        (pipeline_leaves_group(&dslash->links->pipeline) ? add_matrices : add_force)(&own,
                                                                                     derivative);
        field_destroy(&own.x_ghosts);
        field_destroy(&own.y_ghosts);
    }
}
