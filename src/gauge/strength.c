#include "gauge/strength.h"

#include <math.h>

#include "field/sums.h"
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

CloverSums gauge_clover_sums(Gauge *gauge) {
    Domain *domain = gauge->domain;
    Field strength = plane_field(gauge);
    gauge_field_strength(gauge, &strength);
    Sums sums = sums_create(domain, strength.sites, 3);
    const Kernel kernel = gauge_kernel(gauge, NULL, "gauge/energy.cl", "energy_and_charge");
    LAUNCH(domain->device, kernel, summing_range(strength.sites, 3), ARG_BUFFER(sums.partials),
           ARG_FIELD(&strength), ARG_INT(strength.sites));
    CloverSums parts[3];
    sums_global(&sums, 2, (double *)parts);
    sums_destroy(&sums);
    field_destroy(&strength);
    return (CloverSums){(parts[0].energy + parts[1].energy + parts[2].energy) /
                            (double)domain->lattice.volume,
                        (parts[0].charge + parts[1].charge + parts[2].charge) / (4 * M_PI * M_PI)};
}

void gauge_add_strength_force(Gauge *gauge, Field *force, const Field *weights) {
    const GaugeGhosts *ghosts = gauge_ghosts(gauge, 1);
    Field weight_ghosts = halo_ghosts_of(ghosts->halo, weights);
    const Kernel kernel =
        gauge_kernel(gauge, ghosts, "gauge/strength_force.cl", "add_strength_force");
    SWEEP(sweep_over(force), kernel, ARG_UPDATED(force), ARG_FIELD(&gauge->links),
          ARG_FIELD(&ghosts->links), ARG_FIELD(weights), ARG_FIELD(&weight_ghosts));
    field_destroy(&weight_ghosts);
}
