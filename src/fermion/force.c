#include "fermion/force.h"

#include "fermion/kind.h"
#include "gauge/strength.h"

DiracForce dirac_force_begin(const Dirac *dirac, Field *force) {
    field_zero(force);
    return (DiracForce){.dirac = dirac, .force = force};
}

Field *dirac_force_weights(DiracForce *sum) {
    if (!sum->weights.buffer) {
        sum->weights = plane_field(dirac_gauge(sum->dirac));
        field_zero(&sum->weights);
    }
    return &sum->weights;
}

void dirac_force_end(DiracForce *sum) {
    Gauge *gauge = dirac_gauge(sum->dirac);
    if (sum->weights.buffer)
        gauge_add_strength_force(gauge, sum->force, &sum->weights);
    field_destroy(&sum->weights);
    pipeline_pull_back(&sum->dirac->dslash.links, gauge, sum->force);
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
