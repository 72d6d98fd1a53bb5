#include "fermion/force.h"

#include "fermion/kind.h"
#include "gauge/strength.h"

DiracForce dirac_force_begin(const Dirac *dirac, ForceTarget target) {
    field_zero(target.force);
    if (!target.deferred)
        target.weight = 1;
    DiracForce sum = {dirac, target};
    if (!dslash_is_smeared(&dirac->dslash))
        sum.own.force = *target.force;
    return sum;
}

static LinkDerivative *by_own_links(DiracForce *sum) {
    return sum->target.deferred ? sum->target.deferred : &sum->own;
}

void dirac_force_add_hop(DiracForce *sum, double factor, const Spinor *y, const Spinor *x) {
    dslash_add_derivative(&sum->dirac->dslash, by_own_links(sum), sum->target.weight * factor, y,
                          x);
}

Field *dirac_force_weights(DiracForce *sum) {
    if (!sum->weights.buffer) {
        sum->weights = plane_field(dirac_gauge(sum->dirac));
        field_zero(&sum->weights);
    }
    return &sum->weights;
}

static void add_strength_force(DiracForce *sum) {
    const Dirac *dirac = sum->dirac;
    if (recipe_has_thin_clover(&dirac->quark.links)) {
        gauge_add_strength_force(dirac_gauge(dirac), sum->target.force, &sum->weights);
        return;
    }
    Gauge *links = dslash_links(&dirac->dslash);
    field_scale(&sum->weights, sum->target.weight);
    gauge_add_strength_force(links, derivative_force(by_own_links(sum), links), &sum->weights);
}

void dirac_force_end(DiracForce *sum) {
    const Dslash *dslash = &sum->dirac->dslash;
    if (sum->weights.buffer)
        add_strength_force(sum);
    field_destroy(&sum->weights);
    if (!dslash_is_smeared(dslash) || sum->target.deferred)
        return;
    hop_links_pull_back(dslash->links, &sum->own);
    field_axpy(sum->target.force, 1, &sum->own.force);
    derivative_destroy(&sum->own);
}

// With x and y completed on the even sites, y^+ dM x = y^+ dD x.
void dirac_force_add_schur(DiracForce *sum, double factor, const Field *y, const Field *x) {
    const Dirac *dirac = sum->dirac;
    Spinor whole_x = {{field_on_other_parity(x), *x}}, whole_y = {{field_on_other_parity(y), *y}};
    dirac_complete_even(dirac, &whole_x.parity[EVEN], x, PLAIN, NULL);
    dirac_complete_even(dirac, &whole_y.parity[EVEN], y, ADJOINT, NULL);
    dirac->kind->add_force(sum, factor, &whole_y, &whole_x);
    field_destroy(&whole_x.parity[EVEN]);
    field_destroy(&whole_y.parity[EVEN]);
}
