#include "gauge/strength.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "field/sums.h"
#include "field/sweep.h"
#include "field/transfer.h"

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

static Densities download_densities(const Field *both) {
    const size_t sites = (size_t)both->sites;
    double complex *pairs = allocate(sites, sizeof *pairs);
    field_download(both, pairs);
    double *values = allocate(2 * sites, sizeof *values);
    for (size_t site = 0; site < sites; site++) {
        values[site] = creal(pairs[site]);
        values[sites + site] = cimag(pairs[site]);
    }
    free(pairs);
    return (Densities){values, values + sites};
}

Densities gauge_densities(Gauge *gauge) {
    Domain *domain = gauge->domain;
    Field strength = plane_field(gauge), both = field_create(domain, ALL_SITES, (Layout){64, 1, 1});
    gauge_field_strength(gauge, &strength);
    const Kernel kernel = gauge_kernel(gauge, NULL, "gauge/densities.cl", "densities");
    LAUNCH(domain->device, kernel, field_range(&both), ARG_FIELD(&both), ARG_FIELD(&strength),
           ARG_INT(both.sites), ARG_INT(lattice_slice_sites(&domain->lattice) / 2),
           ARG_EDGES(gauge));
    const Densities densities =
        device_is_rehearsing(domain->device) ? (Densities){0} : download_densities(&both);
    field_destroy(&both);
    field_destroy(&strength);
    return densities;
}

// What kernels/gauge/slices.cl sums.
typedef struct {
    double spatial, temporal;
    CloverSums clover;
} RawSlice;

// The kernel takes the plaquettes that the lattice lacks for ones whose trace is zero.
static void drop_lacking_planes(const Lattice *lattice, RawSlice *raw) {
    for (int i = 0; i < 3 * lattice->size[3]; i++) {
        if (lattice_lacks(lattice, (i + 1) % 3) || lattice_lacks(lattice, (i + 2) % 3))
            raw[i].spatial = 0;
        if (lattice_lacks(lattice, i % 3))
            raw[i].temporal = 0;
    }
}

// Three for each global time. The caller frees them.
static RawSlice *sum_slices(Gauge *gauge) {
    Domain *domain = gauge->domain;
    Field strength = plane_field(gauge);
    gauge_field_strength(gauge, &strength);
    const GaugeGhosts *ghosts = gauge_ghosts(gauge, 1);
    const Kernel kernel = gauge_kernel(gauge, ghosts, "gauge/slices.cl", "slice_energies");
    Sums sums = sums_by_slices(domain, 3);
    LAUNCH(domain->device, kernel, slices_range(&sums), ARG_BUFFER(sums.partials),
           ARG_FIELD(&gauge->links), ARG_FIELD(&ghosts->links), ARG_FIELD(&strength));
    RawSlice *raw = allocate(3 * (size_t)domain->lattice.size[3], sizeof *raw);
    sums_of_slices(&sums, 4, (double *)raw);
    drop_lacking_planes(&domain->lattice, raw);
    sums_destroy(&sums);
    field_destroy(&strength);
    return raw;
}

void gauge_slice_sums(Gauge *gauge, SliceSums out) {
    const int last = gauge->domain->lattice.size[3] - 1;
    const double space = (double)gauge->domain->lattice.volume / (last + 1);
    RawSlice *raw = sum_slices(gauge);
    for (int t = 0; t <= last; t++) {
        const bool is_inside = t > 0 && t < last;
        out.plaquette_energy[t] = out.clover_energy[t] = out.charge[t] = 0;
        for (int i = 3 * t; i < 3 * t + 3; i++) {
            const double temporal =
                (t < last ? raw[i].temporal : 0) + (t ? raw[i - 3].temporal : 0);
            out.plaquette_energy[t] += ((1 + is_inside) * raw[i].spatial + temporal) / space;
            out.clover_energy[t] += is_inside ? raw[i].clover.energy / space : 0;
            out.charge[t] += is_inside ? raw[i].clover.charge / (4 * M_PI * M_PI) : 0;
        }
    }
    free(raw);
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
