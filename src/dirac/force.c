#include "dirac/force.h"

#include "gauge/strength.h"

DiracForce dirac_force_begin(const Dirac *dirac, Field *force) {
    DiracForce sum = {dirac, force};
    field_zero(force);
    if (dirac->clover) {
        sum.weights = plane_field(hopping_gauge(dirac->hopping));
        field_zero(&sum.weights);
    }
    return sum;
}

void dirac_force_end(DiracForce *sum) {
    if (sum->dirac->clover)
        gauge_add_strength_force(hopping_gauge(sum->dirac->hopping), sum->force, &sum->weights);
    field_destroy(&sum->weights);
}

// With x and y completed on the even sites, y^+ dM x = y^+ dD x = y^+ (dA - kappa dH) x.
void dirac_force_add_schur(DiracForce *sum, double factor, const Field *y, const Field *x) {
    const Dirac *dirac = sum->dirac;
    Spinor whole_x = {{field_on_other_parity(x), *x}}, whole_y = {{field_on_other_parity(y), *y}};
    dirac_complete_even(dirac, &whole_x.parity[EVEN], x, PLAIN, NULL);
    dirac_complete_even(dirac, &whole_y.parity[EVEN], y, ADJOINT, NULL);
    hopping_add_force(dirac->hopping, staggered_links(dirac), sum->force, -dirac->kappa * factor,
                      &whole_y, &whole_x);
    if (dirac->clover)
        clover_add_bilinear_weights(dirac->clover, &sum->weights, factor, &whole_y, &whole_x);
    field_destroy(&whole_x.parity[EVEN]);
    field_destroy(&whole_y.parity[EVEN]);
}

void dirac_force_add_determinant(DiracForce *sum, double factor) {
    clover_add_determinant_weights(sum->dirac->clover, &sum->weights, factor);
}
