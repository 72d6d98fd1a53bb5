#include "dirac/hopping.h"

#include <assert.h>
#include <stdlib.h>

#include "base/memory.h"
#include "dirac/hop_links.h"
#include "field/sweep.h"

// So many launches make a trial of the tuning, since one may be shorter than the wait for it.
enum { LAUNCHES_IN_TRIAL = 4 };

struct Hopping {
    Gauge *gauge;
    Phases phases;
    int phase_mask; // the directions whose phases are applied: at least those that are not 1
    HopLinks links;
};

Hopping *hopping_create(Gauge *gauge, const double boundary[4]) {
    Hopping *hopping = allocate(1, sizeof *hopping);
    hopping->gauge = hopping->links.gauge = gauge;
    hopping_set_boundary(hopping, boundary);
    return hopping;
}

void hopping_set_boundary(Hopping *hopping, const double boundary[4]) {
    const Domain *domain = hopping->gauge->domain;
    hopping->phases = boundary_phases(&domain->lattice, boundary);
    hopping->phase_mask = 0;
    for (int mu = 0; mu < 4; mu++)
        hopping->phase_mask |= (half_turns(boundary[mu]) != 1 || domain->spares_builds) << mu;
}

void hopping_destroy(Hopping *hopping) {
    if (hopping)
        hop_links_destroy(&hopping->links);
    free(hopping);
}

Gauge *hopping_gauge(const Hopping *hopping) {
    return hopping->gauge;
}

const Phases *hopping_phases(const Hopping *hopping) {
    return &hopping->phases;
}

void hopping_prepare(Hopping *hopping, int bits) {
    for (Subset parity = EVEN; parity <= ODD; parity++)
        hop_links_get(&hopping->links, bits, parity, false);
}

static const Halo *halo_for(const Field *psi) {
    return halo_of(psi->domain, (Stencil){.depth = 1, .crossings = 1, psi->subset});
}

// A kernel that reads the neighbours in `psi`.
static Kernel spinor_kernel(const Hopping *hopping, const Field *psi, const char *file,
                            const char *name, bool with_ghosts) {
    return (Kernel){file, name, halo_for(psi)->definitions,
                    .defines = {{"BITS", psi->layout.bits},
                                {"COLUMNS", psi->layout.columns},
                                {"COLOURS", hopping->gauge->colours},
                                {"PHASE_MASK", hopping->phase_mask},
                                {"WITH_GHOSTS", with_ghosts}}};
}

static int adjoint_sign(Adjoint adjoint) {
    return adjoint == ADJOINT ? -1 : 1;
}

static Field half_spinor_ghosts(const Field *psi) {
    Layout half_spinors = psi->layout;
    half_spinors.components /= 2;
    return halo_field(halo_for(psi), half_spinors);
}

// The projected spinors that H or H^+ fetches from this rank, ready for halo_swap if there are any.
static Field pack_projected(const Hopping *hopping, const Field *psi, Adjoint adjoint) {
    const Field packed = half_spinor_ghosts(psi);
    if (packed.sites) {
        const Kernel kernel = {"dirac/pack.cl", "pack_projected",
                               .defines = {{"BITS", psi->layout.bits},
                                           {"COLUMNS", psi->layout.columns},
                                           {"COLOURS", hopping->gauge->colours}}};
        Range range = field_range(&packed);
        range.untouched = 1 - (double)packed.sites / psi->sites;
        LAUNCH(psi->domain->device, kernel, range, ARG_FIELD(&packed), ARG_FIELD(psi),
               ARG_BUFFER(halo_for(psi)->sources), ARG_INT(packed.sites),
               ARG_INT(adjoint_sign(adjoint)));
        device_fork(psi->domain->device);
    }
    return packed;
}

static Field exchange_projected(const Hopping *hopping, const Field *psi, Adjoint adjoint) {
    Field ghosts = half_spinor_ghosts(psi), packed = pack_projected(hopping, psi, adjoint);
    if (ghosts.sites)
        halo_swap(halo_for(psi), &ghosts, &packed);
    field_destroy(&packed);
    return ghosts;
}

// A hop on the sites of one zone.
typedef struct {
    Hopping *hopping;
    Field *out;
    Hop hop;
    Adjoint adjoint;
    Zone zone;
    const Field *ghosts; // if it has boundary sites
} Pass;

static Sweep sweep_of(const Pass *pass) {
    Sweep sweep = sweep_over(pass->out);
    sweep.zone = pass->zone;
    sweep.lanes = pass->ghosts ? 1 : sweep.domain->lanes;
    const Layout layout = pass->out->layout;
    sweep.few_registers = layout.bits == 64 ? 168 : layout.bits == 32 ? 128 : 96;
    return sweep;
}

// One column may find its links still in the cache, which is the variant for small lattices.
// Several share their links, and may gain from having them expanded. Neither changes a bit.
static int variant_count(const Field *out) {
    const bool is_gpu = device_info(out->domain->device)->is_gpu;
    return is_gpu && (out->layout.columns == 1 || out->layout.bits < 64) ? 2 : 1;
}

static bool is_expanded(const Pass *pass, int variant) {
    return variant && pass->out->layout.columns > 1;
}

static Kernel hop_kernel(const Pass *pass, int variant) {
    const Hop *hop = &pass->hop;
    Kernel kernel = spinor_kernel(pass->hopping, hop->in, "dirac/hop.cl", "hop", pass->ghosts);
    kernel_define(&kernel, "SITE_PLACE",
                  (int)(site_matrix_is_unit(hop->site) ? SITE_NOWHERE : hop->place));
    kernel_define(&kernel, "SITE_PARTS", site_matrix_parts(hop->site));
    kernel_define(&kernel, "GRANULE", granule_of(pass->out));
    kernel_define(&kernel, "LANES", sweep_of(pass).lanes);
    kernel_define(&kernel, "EXPANDED", is_expanded(pass, variant));
    kernel_define(&kernel, "STREAMS", !variant || is_expanded(pass, variant));
    return kernel;
}

static void launch(const Pass *pass, Choice choice) {
    const Hop *hop = &pass->hop;
    const Field *out = pass->out;
    const Field *links = hop_links_get(&pass->hopping->links, out->layout.bits, out->subset,
                                       is_expanded(pass, choice.of[0]));
    const Kernel kernel = hop_kernel(pass, choice.of[0]);
    Argument arguments[] = {
        ARG_TILES,
        {.buffer = out->buffer, .is_updated = hop->finish.kind == FINISH_DESCEND},
        ARG_FIELD(hop->in),
        ARG_BUFFER(pass->ghosts ? pass->ghosts->buffer : NULL),
        ARG_FIELD(links),
        ARG_BUFFER(hop->diagonal ? hop->diagonal->buffer : NULL),
        ARG_VALUE(hop->factor),
        ARG_INT(out->subset),
        ARG_INT(adjoint_sign(pass->adjoint)),
        ARG_VALUE(pass->hopping->phases),
        ARG_SITE_MATRIX(hop->site),
        ARG_FINISH(hop->finish)};
    sweep_launch(sweep_of(pass), &kernel, choice, arguments, COUNT_OF(arguments));
}

// The trials overwrite `out`, with all columns running.
static Choice tuned_choice(Pass pass) {
    const Kernel kernel = hop_kernel(&pass, 0);
    Tuning *tuning = sweep_tuning(sweep_of(&pass), &kernel, variant_count(pass.out));
    const bool may_overwrite = pass.hop.finish.kind != FINISH_DESCEND;
    pass.hop.finish.states = NULL;
    while (may_overwrite && !tuning_is_settled(tuning)) {
        tuning_begin(tuning);
        for (int i = 0; i < LAUNCHES_IN_TRIAL; i++)
            launch(&pass, tuning_choice(tuning));
        tuning_end(tuning);
    }
    return tuning_choice(tuning);
}

// The interior runs while the ghosts travel.
static void apply_overlapped(Pass pass) {
    const Field *in = pass.hop.in;
    pass.zone = INTERIOR_TILES;
    const Choice choice = tuned_choice(pass);
    // They may need a swap of their own, which must not come between this one's fork and its end.
    hop_links_get(&pass.hopping->links, in->layout.bits, pass.out->subset, false);
    Field ghosts = half_spinor_ghosts(in), packed = pack_projected(pass.hopping, in, pass.adjoint);
    launch(&pass, choice);
    halo_swap(halo_for(in), &ghosts, &packed);
    pass.zone = BOUNDARY_TILES;
    pass.ghosts = &ghosts;
    launch(&pass, choice);
    field_destroy(&packed);
    field_destroy(&ghosts);
}

void hopping_apply(Hopping *hopping, Field *out, Hop hop, Adjoint adjoint) {
    assert(out->subset == other_parity(hop.in->subset) && out->layout.bits == hop.in->layout.bits);
    Pass pass = {hopping, out, hop, adjoint, ALL_TILES};
    if (halo_for(hop.in)->ghosts.slots && !out->domain->spares_builds) {
        apply_overlapped(pass);
        return;
    }
    Field ghosts = exchange_projected(hopping, hop.in, adjoint);
    pass.ghosts = ghosts.sites ? &ghosts : NULL;
    launch(&pass, tuned_choice(pass));
    field_destroy(&ghosts);
}

void hopping_apply_way(Hopping *hopping, Field *out, const Field *in, Way way, Adjoint adjoint) {
    const Field *links = hop_links_get(&hopping->links, in->layout.bits, out->subset, false);
    Field ghosts = exchange_projected(hopping, in, adjoint);
    const Kernel kernel =
        spinor_kernel(hopping, in, "dirac/one_way.cl", "hop_one_way", ghosts.sites);
    const Range range = {{way.count, in->layout.columns},
                         {16, in->layout.columns},
                         1 - (double)way.count / in->sites};
    const float factor = (float)way.factor;
    LAUNCH(in->domain->device, kernel, range, ARG_FIELD(out), ARG_FIELD(in), ARG_FIELD(&ghosts),
           ARG_FIELD(links), ARG_BUFFER(way.sites), ARG_VALUE(way.count), ARG_VALUE(way.way),
           ARG_VALUE(factor), ARG_INT(out->subset), ARG_INT(adjoint_sign(adjoint)),
           ARG_VALUE(hopping->phases));
    field_destroy(&ghosts);
}

void hopping_add_force(Hopping *hopping, Field *force, double factor, const Spinor *y,
                       const Spinor *x) {
    for (Subset here = EVEN; here <= ODD; here++) {
        const Field *x_there = &x->parity[other_parity(here)];
        const Field *y_there = &y->parity[other_parity(here)];
        Field x_ghosts = exchange_projected(hopping, x_there, PLAIN);
        Field y_ghosts = exchange_projected(hopping, y_there, ADJOINT);
        const Kernel kernel =
            spinor_kernel(hopping, x_there, "dirac/derivative.cl", "hop_force", x_ghosts.sites);
        const Sweep sweep = {force->domain, here, .columns = 4};
        SWEEP(sweep, kernel, ARG_FIELD(force), ARG_FIELD(&hopping->gauge->links),
              ARG_FIELD(&x->parity[here]), ARG_FIELD(x_there), ARG_FIELD(&x_ghosts),
              ARG_FIELD(&y->parity[here]), ARG_FIELD(y_there), ARG_FIELD(&y_ghosts),
              ARG_DOUBLE(factor), ARG_INT(here), ARG_VALUE(hopping->phases));
        field_destroy(&x_ghosts);
        field_destroy(&y_ghosts);
    }
}
