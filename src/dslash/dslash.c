#include <assert.h>
#include <stdlib.h>

#include "base/memory.h"
#include "dslash/hop_pass.h"

// So many launches make a trial of the tuning, since one may be shorter than the wait for it.
enum { LAUNCHES_IN_TRIAL = 4 };

Hopping *hopping_create(Gauge *gauge, const double boundary[4]) {
    Hopping *hopping = allocate(1, sizeof *hopping);
    hopping->gauge = gauge;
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
    while (hopping && hopping->links) {
        HopLinks *first = hopping->links;
        hopping->links = first->next;
        hop_links_release(first);
        free(first);
    }
    free(hopping);
}

Gauge *hopping_gauge(const Hopping *hopping) {
    return hopping->gauge;
}

const Phases *hopping_phases(const Hopping *hopping) {
    return &hopping->phases;
}

double hopping_link_seconds(const Hopping *hopping) {
    double seconds = 0;
    for (const HopLinks *links = hopping->links; links; links = links->next)
        seconds += links->seconds;
    return seconds;
}

Dslash dslash_create(const HopKind *kind, Hopping *hopping, const LinkRecipe *recipe) {
    const LinkPipeline pipeline = recipe_pipeline(recipe);
    HopLinks *own = NULL;
    for (HopLinks *links = hopping->links; links; links = links->next) {
        if (pipelines_are_equal(&links->pipeline, &pipeline))
            own = links;
        else if (pipeline.count && links->pipeline.count)
            hop_links_release(links);
    }
    if (!own) {
        own = allocate(1, sizeof *own);
        *own = (HopLinks){hopping->gauge, pipeline, .next = hopping->links};
        hopping->links = own;
    }
    hop_links_release_others(own, recipe->naik_epsilon);
    return (Dslash){kind, hopping, own, recipe->naik_epsilon};
}

bool dslash_is_smeared(const Dslash *dslash) {
    return dslash->links->pipeline.count > 0;
}

Gauge *dslash_links(const Dslash *dslash) {
    return hop_links_gauge(dslash->links);
}

void dslash_prepare(const Dslash *dslash, int bits) {
    for (Subset parity = EVEN; parity <= ODD; parity++)
        dslash->kind->prepare(dslash, bits, parity);
}

static int depth_of(const Pass *pass) {
    return pipeline_has_long_links(&pass->dslash->links->pipeline) ? 3 : 1;
}

const Halo *pass_halo(const Pass *pass) {
    const Field *in = pass->hop.in;
    return halo_of(in->domain, (Stencil){depth_of(pass), .crossings = 1, in->subset});
}

int pass_flavours(const Pass *pass) {
    return spinor_flavours(pass->hop.in, pass->dslash->hopping->gauge->colours);
}

bool pass_is_staged(const Pass *pass) {
    return vendor_needs_stages(device_info(pass->out->domain->device)->vendor);
}

Kernel pass_kernel(const Pass *pass, const char *file, const char *name) {
    const Layout layout = pass->hop.in->layout;
    return (Kernel){file, name, pass_halo(pass)->definitions,
                    .defines = {{"BITS", layout.bits},
                                {"COLUMNS", layout.columns},
                                {"COLOURS", pass->dslash->hopping->gauge->colours},
                                {"FLAVOURS", pass_flavours(pass)},
                                {"PHASE_MASK", pass->dslash->hopping->phase_mask},
                                {"WITH_GHOSTS", pass->ghosts && pass->ghosts->sites}}};
}

Sweep pass_sweep(const Pass *pass) {
    Sweep sweep = sweep_over(pass->out);
    sweep.zone = pass->zone;
    sweep.depth = pass->zone == ALL_TILES ? 0 : depth_of(pass);
    return sweep;
}

void pass_launch(const Pass *pass, Choice choice, const Field *links, const Field *extra,
                 HopScalars scalars) {
    const HopKind *kind = pass->dslash->kind;
    const Hop *hop = &pass->hop;
    const Kernel kernel = kind->kernel(pass, choice.of[0]);
    scalars.parity = (int)pass->out->subset;
    scalars.adjoint = adjoint_sign(pass->adjoint);
    Argument arguments[] = {
        ARG_TILES,
        {.buffer = pass->out->buffer, .is_updated = hop->fused.kind == FUSED_DESCEND},
        ARG_FIELD(hop->in),
        ARG_IF_ANY(pass->ghosts),
        ARG_IF_ANY(hop->diagonal),
        ARG_FIELD(links),
        ARG_IF_ANY(extra),
        ARG_VALUE(scalars),
        ARG_VALUE(pass->dslash->hopping->phases),
        ARG_FUSED(hop->fused)};
    sweep_launch(kind->sweep(pass), &kernel, choice, arguments, COUNT_OF(arguments));
}

static Field ghost_field(const Pass *pass) {
    Layout layout = pass->hop.in->layout;
    layout.components = pass->dslash->kind->ghost_spins * pass_flavours(pass) *
                        pass->dslash->hopping->gauge->colours;
    return halo_field(pass_halo(pass), layout);
}

// What the neighbours fetch from this rank, ready for halo_swap if there is any.
static Field pack(const Pass *pass) {
    Field packed = ghost_field(pass);
    if (packed.sites) {
        pass->dslash->kind->pack(pass, &packed);
        device_fork(packed.domain->device);
    }
    return packed;
}

Field pass_exchange_face(const Pass *pass, int dir) {
    Field ghosts = ghost_field(pass);
    if (pass->out->domain->lattice.split[dir / 2]) {
        Field packed = pack(pass);
        halo_swap_face(pass_halo(pass), &ghosts, &packed, dir);
        field_destroy(&packed);
    }
    return ghosts;
}

Field pass_exchange(const Pass *pass) {
    Field ghosts = ghost_field(pass), packed = pack(pass);
    if (ghosts.sites)
        halo_swap(pass_halo(pass), &ghosts, &packed);
    field_destroy(&packed);
    return ghosts;
}

// The trials overwrite `out`, with all columns running.
static Choice tuned_choice(const HopKind *kind, Pass pass) {
    const Kernel kernel = kind->kernel(&pass, 0);
    Tuning *tuning = sweep_tuning(kind->sweep(&pass), &kernel, kind->variant_count(&pass));
    const bool may_overwrite = pass.hop.fused.kind != FUSED_DESCEND;
    pass.hop.fused.states = NULL;
    while (may_overwrite && !tuning_is_settled(tuning)) {
        tuning_begin(tuning);
        for (int i = 0; i < LAUNCHES_IN_TRIAL; i++)
            kind->launch(&pass, tuning_choice(tuning));
        tuning_end(tuning);
    }
    return tuning_choice(tuning);
}

// The interior runs while the ghosts travel.
static void apply_overlapped(const HopKind *kind, Pass pass) {
    pass.zone = INTERIOR_TILES;
    const Choice choice = tuned_choice(kind, pass);
    // They may need a swap of their own, which must not come between this one's fork and its end.
    kind->prepare(pass.dslash, pass.out->layout.bits, pass.out->subset);
    Field ghosts = ghost_field(&pass), packed = pack(&pass);
    kind->launch(&pass, choice);
    halo_swap(pass_halo(&pass), &ghosts, &packed);
    pass.zone = BOUNDARY_TILES;
    pass.ghosts = &ghosts;
    kind->launch(&pass, choice);
    field_destroy(&packed);
    field_destroy(&ghosts);
}

void dslash_apply(const Dslash *dslash, Field *out, Hop hop, Adjoint adjoint) {
    assert(out->subset == other_parity(hop.in->subset) && out->layout.bits == hop.in->layout.bits);
    const HopKind *kind = dslash->kind;
    Pass pass = {.dslash = dslash, .out = out, .hop = hop, .adjoint = adjoint, .zone = ALL_TILES};
    if (pass_halo(&pass)->ghosts.slots && !out->domain->spares_builds) {
        apply_overlapped(kind, pass);
        return;
    }
    Field ghosts = pass_exchange(&pass);
    pass.ghosts = ghosts.sites ? &ghosts : NULL;
    kind->launch(&pass, tuned_choice(kind, pass));
    field_destroy(&ghosts);
}
