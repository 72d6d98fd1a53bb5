#include "gauge/strength.h"

#include "field/sweep.h"

enum { PLANES = 6 };

Field plane_field(const Gauge *gauge) {
    return field_create(gauge->domain, ALL_SITES,
                        (Layout){64, PLANES, gauge->colours * gauge->colours});
}

void gauge_field_strength(Gauge *gauge, Field *strength) {
    const GaugeGhosts *ghosts = gauge_ghosts(gauge, 1);
    const Kernel kernel = gauge_kernel(gauge, ghosts, "gauge/strength.cl", "field_strength");
    SWEEP(sweep_over(strength), kernel, ARG_FIELD(strength), ARG_FIELD(&gauge->links),
          ARG_FIELD(&ghosts->links));
}

void gauge_add_strength_force(Gauge *gauge, Field *force, const Field *weights) {
    const GaugeGhosts *ghosts = gauge_ghosts(gauge, 1);
    Field weight_ghosts = halo_field(ghosts->halo, weights->layout);
    halo_exchange(ghosts->halo, &weight_ghosts, weights);
    const Kernel kernel =
        gauge_kernel(gauge, ghosts, "gauge/strength_force.cl", "add_strength_force");
    SWEEP(sweep_over(force), kernel, ARG_UPDATED(force), ARG_FIELD(&gauge->links),
          ARG_FIELD(&ghosts->links), ARG_FIELD(weights), ARG_FIELD(&weight_ghosts));
    field_destroy(&weight_ghosts);
}
