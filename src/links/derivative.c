#include "links/derivative.h"

#include "field/linear.h"
#include "field/sweep.h"

Field *derivative_force(LinkDerivative *derivative, const Gauge *model) {
    if (!derivative->force.buffer) {
        derivative->force = algebra_field(model);
        field_zero(&derivative->force);
    }
    return &derivative->force;
}

Field *derivative_matrices(Gauge **part, const Gauge *model) {
    if (!*part) {
        *part = gauge_create(model->domain, model->colours);
        field_zero(&(*part)->links);
    }
    gauge_changed(*part);
    return &(*part)->links;
}

void derivative_to_force(LinkDerivative *derivative, const Gauge *links) {
    if (!derivative->links)
        return;
    const Field force = algebra_field(links);
    const Kernel kernel = gauge_kernel(links, NULL, "links/derivative.cl", "force_of_derivative");
    SWEEP(sweep_over(&force), kernel, ARG_FIELD(&force), ARG_FIELD(&links->links),
          ARG_FIELD(&derivative->links->links), ARG_INT(force.sites));
    derivative_destroy(derivative);
    derivative->force = force;
}

void derivative_destroy(LinkDerivative *derivative) {
    field_destroy(&derivative->force);
    gauge_destroy(derivative->links);
    gauge_destroy(derivative->long_links);
    gauge_destroy(derivative->base);
    *derivative = (LinkDerivative){0};
}
