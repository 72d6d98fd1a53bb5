#include "measure/contraction.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/memory.h"
#include "dslash/boundary.h"
#include "fermion/quark.h"
#include "field/sums.h"
#include "measure/slice_sums.h"

// A work-group has a tile of sites in this many columns, which find them in the cache.
enum { SHARERS = DENSITIES / BARYONS };

// The correlators at each site, before they are summed. Column c is part of channel c mod channels.
typedef struct {
    Field field;
    int spins, colours, columns, channels;
} Density;

static Density density_create(const Spinor *quark, int spins, int columns, int channels) {
    const Field *even = &quark->parity[EVEN];
    return (Density){field_create(even->domain, ALL_SITES, (Layout){64, DENSITIES, 1}), spins,
                     even->layout.components / spins, columns, channels};
}

static Kernel contraction_kernel(const Density *density, const char *name) {
    return (Kernel){
        "measure/contract.cl", name,
        .defines = {{"BITS", 64}, {"COLOURS", density->colours}, {"SPINS", density->spins}}};
}

Buffer *upload_terms(Device *device, const WickTerm *terms, int count) {
    Buffer *buffer = buffer_acquire(device, count * sizeof *terms);
    buffer_write(buffer, 0, count * sizeof *terms, terms);
    return buffer;
}

// Fills slices[t][column], at global times. The boundary phases add to the momentum.
static void sum_slices(const Density *density, const Projection *projection, const int momentum[3],
                       double complex *slices) {
    Domain *domain = density->field.domain;
    const Lattice *lattice = &domain->lattice;
    const Wave wave = wave_of(lattice, momentum, projection->boundary, projection->position);
    Sums sums = sums_by_slices(domain, density->columns);
    const Kernel kernel = contraction_kernel(density, "project");
    LAUNCH(domain->device, kernel, slices_range(&sums), ARG_BUFFER(sums.partials),
           ARG_FIELD(&density->field), ARG_WAVE(wave), ARG_VALUE(lattice->local));
    sums_of_slices(&sums, 2, (double *)slices);
    sums_destroy(&sums);
}

// A time before the source's stands for one that is a period later, and so has the boundary
// phase, unless the lattice is open.
static void project(const Density *density, const Projection *projection, double complex *out) {
    const Lattice *lattice = &density->field.domain->lattice;
    const int times = lattice->size[3], first = projection->position[3];
    const size_t stride = (size_t)projection->momentum_count * times;
    const double complex wrapped =
        projection->factor * (lattice->is_open ? 1 : half_turns(projection->boundary[3]));
    double complex *slices = allocate((size_t)times * density->columns, sizeof *slices);
    memset(out, 0, density->channels * stride * sizeof *out);
    for (int p = 0; p < projection->momentum_count; p++, out += times) {
        sum_slices(density, projection, projection->momenta[p], slices);
        for (int i = 0; i < times * density->columns; i++) {
            const int t = i / density->columns, channel = i % density->channels;
            out[channel * stride + (t - first + times) % times] +=
                (t < first ? wrapped : projection->factor) * slices[i];
        }
    }
    free(slices);
}

// For at most DENSITIES channels, each with a term for each pair of spins.
static void contract_some(const Spinor *quark, const Spinor *antiquark, int spins,
                          const WickTerm *terms, int count, const Projection *projection,
                          double complex *out) {
    Density density = density_create(quark, spins, count, count);
    Device *device = density.field.domain->device;
    Buffer *table = upload_terms(device, terms, count * spins * spins);
    const Kernel kernel = contraction_kernel(&density, "mesons");
    const int sites = quark->parity[EVEN].sites;
    for (Subset parity = EVEN; parity <= ODD; parity++)
        LAUNCH(device, kernel, ((Range){{sites, count}, {TILE, SHARERS}}),
               ARG_FIELD(&density.field), ARG_FIELD(&quark->parity[parity]),
               ARG_FIELD(&antiquark->parity[parity]), ARG_BUFFER(table), ARG_INT(count),
               ARG_INT(sites), ARG_INT(parity * sites));
    project(&density, projection, out);
    buffer_release(table);
    field_destroy(&density.field);
}

void contract_mesons(const Spinor *quark, const Spinor *antiquark, int spins, const Meson *mesons,
                     int count, const Projection *projection, double complex *out) {
    if (spins != 4) {
        WickTerm terms[DOUBLET_SPINS * DOUBLET_SPINS];
        for (int block = 0; block < spins * spins; block++)
            terms[block] = (WickTerm){{{1}}, {block, block}};
        contract_some(quark, antiquark, spins, terms, 1, projection, out);
        return;
    }
    const size_t stride =
        (size_t)projection->momentum_count * quark->parity[EVEN].domain->lattice.size[3];
    for (int first = 0; first < count; first += DENSITIES) {
        const int some = MIN(DENSITIES, count - first);
        WickTerm terms[DENSITIES][MESON_TERMS];
        for (int i = 0; i < some; i++)
            wick_meson(mesons[first + i], terms[i]);
        contract_some(quark, antiquark, 4, terms[0], some, projection, out + first * stride);
    }
}

void contract_baryons(const Spinor *quark, const Spinor *other, BaryonTable baryons,
                      const Projection *projection, double complex *out) {
    Density density = density_create(quark, 4, DENSITIES, BARYONS);
    Device *device = density.field.domain->device;
    WickTerm *terms = allocate(MAX_BARYON_TERMS, sizeof *terms);
    const int count = wick_baryons(baryons, terms), sites = quark->parity[EVEN].sites;
    Buffer *table = upload_terms(device, terms, count);
    const Kernel kernel = contraction_kernel(&density, "baryons");
    for (Subset parity = EVEN; parity <= ODD; parity++)
        LAUNCH(device, kernel, ((Range){{sites, SHARERS}, {TILE, SHARERS}}),
               ARG_FIELD(&density.field), ARG_FIELD(&quark->parity[parity]),
               ARG_FIELD(&other->parity[parity]), ARG_BUFFER(table), ARG_INT(count), ARG_INT(sites),
               ARG_INT(parity * sites));
    project(&density, projection, out);
    buffer_release(table);
    field_destroy(&density.field);
    free(terms);
}

static Field neighbours_of(const Spinor *psi, Subset parity) {
    const Field *other = &psi->parity[other_parity(parity)];
    return halo_ghosts_of(halo_of(other->domain, (Stencil){1, .crossings = 1, other->subset}),
                          other);
}

void contract_conserved(const Spinor *quark, const Spinor *antiquark, const Dslash *dslash,
                        const Projection *projection, double complex *out) {
    Density density = density_create(quark, 4, 4, 4);
    Domain *domain = density.field.domain;
    const Gauge *gauge = dslash_links(dslash);
    Kernel kernel = gauge_kernel(gauge, NULL, "measure/currents.cl", "conserved_currents");
    kernel.preamble = halo_of(domain, (Stencil){1, .crossings = 1, EVEN})->definitions;
    for (Subset parity = EVEN; parity <= ODD; parity++) {
        Field ghosts[] = {neighbours_of(quark, parity), neighbours_of(antiquark, parity)};
        LAUNCH(domain->device, kernel, ((Range){{quark->parity[parity].sites, 4}, {TILE, 4}}),
               ARG_FIELD(&density.field), ARG_FIELD(&gauge->links),
               ARG_FIELD(&quark->parity[parity]), ARG_FIELD(&quark->parity[other_parity(parity)]),
               ARG_FIELD(&ghosts[0]), ARG_FIELD(&antiquark->parity[parity]),
               ARG_FIELD(&antiquark->parity[other_parity(parity)]), ARG_FIELD(&ghosts[1]),
               ARG_VALUE(*hopping_phases(dslash->hopping)), ARG_INT(parity));
        field_destroy(&ghosts[0]);
        field_destroy(&ghosts[1]);
    }
    project(&density, projection, out);
    field_destroy(&density.field);
}

void contract_pion_columns(double *pion, const Spinor *x, int source_time) {
    const Field *even = &x->parity[EVEN];
    const int times = even->domain->lattice.size[3];
    PerColumn *slices = spinor_slice_norms(x);
    for (int t = 0; t < times; t++)
        for (int column = 0; column < even->layout.columns; column++)
            pion[t] += slices[(source_time + t) % times].of[column];
    free(slices);
}
