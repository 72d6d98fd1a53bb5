#include "dirac/hopping.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "dirac/phases.h"

// The links as kernels/dirac/hop_links.cl stores them, for one precision and parity.
typedef struct {
    Field links;
    uint64_t version;
} ArrangedLinks;

struct Hopping {
    Gauge *gauge;
    Phases phases;
    int phase_mask;               // the directions that are not periodic
    ArrangedLinks arranged[2][2]; // [is 64 bit][parity]
};

// exp(i pi turns), exact for whole numbers.
static double complex half_turns(double turns) {
    if (turns == round(turns))
        return fmod(turns, 2) == 0 ? 1 : -1;
    return cexp(I * M_PI * turns);
}

Hopping *hopping_create(Gauge *gauge, const double boundary[4]) {
    Hopping *hopping = allocate(1, sizeof *hopping);
    hopping->gauge = gauge;
    const Grid *grid = &gauge->domain->lattice.grid;
    for (int mu = 0; mu < 4; mu++) {
        hopping->phase_mask |= (half_turns(boundary[mu]) != 1) << mu;
        for (int backward = 0; backward < 2; backward++) {
            const bool at_edge = grid->position[mu] == (backward ? 0 : grid->shape[mu] - 1);
            const double complex phase = at_edge ? half_turns(boundary[mu]) : 1;
            hopping->phases.factor[mu][backward][0] = creal(phase);
            hopping->phases.factor[mu][backward][1] = backward ? -cimag(phase) : cimag(phase);
        }
    }
    return hopping;
}

void hopping_destroy(Hopping *hopping) {
    for (int i = 0; hopping && i < 4; i++)
        field_destroy(&hopping->arranged[i / 2][i % 2].links);
    free(hopping);
}

Gauge *hopping_gauge(const Hopping *hopping) {
    return hopping->gauge;
}

static const Field *arranged_links(Hopping *hopping, int bits, Subset parity) {
    Gauge *gauge = hopping->gauge;
    ArrangedLinks *arranged = &hopping->arranged[bits == 64][parity];
    if (arranged->version == gauge->version)
        return &arranged->links;
    if (!arranged->links.buffer) {
        const Layout all_rows_but_one = {bits, 8, gauge->colours * (gauge->colours - 1)};
        arranged->links = field_create(gauge->domain, parity, all_rows_but_one);
    }
    const GaugeGhosts *ghosts = gauge_ghosts(gauge, 1);
    Kernel kernel = gauge_kernel(gauge, ghosts, "dirac/arrange.cl", "arrange_links");
    kernel_define(&kernel, "STORED_BITS", bits);
    LAUNCH(gauge->domain->device, kernel, field_range(&arranged->links),
           ARG_FIELD(&arranged->links), ARG_FIELD(&gauge->links), ARG_FIELD(&ghosts->links),
           ARG_INT(parity));
    arranged->version = gauge->version;
    return &arranged->links;
}

static const Halo *halo_for(const Field *psi) {
    return halo_of(psi->domain, (Stencil){.depth = 1, .crossings = 1, psi->subset});
}

// A kernel that reads the neighbours in `psi`.
static Kernel spinor_kernel(const Hopping *hopping, const Field *psi, const char *file,
                            const char *name) {
    return (Kernel){file, name, halo_for(psi)->definitions,
                    .defines = {{"BITS", psi->layout.bits},
                                {"COLUMNS", psi->layout.columns},
                                {"COLOURS", hopping->gauge->colours},
                                {"PHASE_MASK", hopping->phase_mask}}};
}

static int adjoint_sign(Adjoint adjoint) {
    return adjoint == ADJOINT ? -1 : 1;
}

// The projected spinors that H or H^+ fetches from other ranks.
static Field exchange_projected(const Hopping *hopping, const Field *psi, Adjoint adjoint) {
    const Halo *halo = halo_for(psi);
    Layout half_spinors = psi->layout;
    half_spinors.components /= 2;
    Field ghosts = halo_field(halo, half_spinors);
    if (ghosts.sites) {
        const Kernel kernel = spinor_kernel(hopping, psi, "dirac/pack.cl", "pack_projected");
        LAUNCH(psi->domain->device, kernel, field_range(&ghosts), ARG_FIELD(&ghosts),
               ARG_FIELD(psi), ARG_BUFFER(halo->sources), ARG_INT(ghosts.sites),
               ARG_INT(adjoint_sign(adjoint)));
        halo_swap(halo, &ghosts);
    }
    return ghosts;
}

// All columns of a site share a work-group, so that all but one find its links in the cache.
static Range hop_range(const Field *out) {
    const int columns = out->layout.columns;
    const int sites = columns == 1 ? GROUP : columns <= 4 ? TILE : TILE / 2;
    return (Range){{out->sites, columns}, {sites, columns}};
}

void hopping_apply(Hopping *hopping, Field *out, Hop hop, Adjoint adjoint) {
    assert(out->subset == other_parity(hop.in->subset) && out->layout.bits == hop.in->layout.bits);
    const Field *links = arranged_links(hopping, out->layout.bits, out->subset);
    Field ghosts = exchange_projected(hopping, hop.in, adjoint);
    Kernel kernel = spinor_kernel(hopping, hop.in, "dirac/hop.cl", "hop");
    kernel_define(&kernel, "SITE_PLACE",
                  (int)(site_matrix_is_unit(hop.site) ? SITE_NOWHERE : hop.place));
    kernel_define(&kernel, "SITE_PARTS", site_matrix_parts(hop.site));
    LAUNCH(out->domain->device, kernel, hop_range(out), ARG_FIELD(out), ARG_FIELD(hop.in),
           ARG_FIELD(&ghosts), ARG_FIELD(links),
           ARG_BUFFER(hop.diagonal ? hop.diagonal->buffer : NULL), ARG_VALUE(hop.factor),
           ARG_INT(out->subset), ARG_INT(adjoint_sign(adjoint)), ARG_VALUE(hopping->phases),
           ARG_SITE_MATRIX(hop.site));
    field_destroy(&ghosts);
}

void hopping_add_force(Hopping *hopping, Field *force, double factor, const Spinor *y,
                       const Spinor *x) {
    for (Subset here = EVEN; here <= ODD; here++) {
        const Field *x_there = &x->parity[other_parity(here)];
        const Field *y_there = &y->parity[other_parity(here)];
        Field x_ghosts = exchange_projected(hopping, x_there, PLAIN);
        Field y_ghosts = exchange_projected(hopping, y_there, ADJOINT);
        const Kernel kernel = spinor_kernel(hopping, x_there, "dirac/derivative.cl", "hop_force");
        const Range range = {{x_there->sites, 4}, {TILE, 4}};
        LAUNCH(force->domain->device, kernel, range, ARG_FIELD(force),
               ARG_FIELD(&hopping->gauge->links), ARG_FIELD(&x->parity[here]), ARG_FIELD(x_there),
               ARG_FIELD(&x_ghosts), ARG_FIELD(&y->parity[here]), ARG_FIELD(y_there),
               ARG_FIELD(&y_ghosts), ARG_DOUBLE(factor), ARG_INT(here), ARG_VALUE(hopping->phases));
        field_destroy(&x_ghosts);
        field_destroy(&y_ghosts);
    }
}
