// The kernels of Wilson's hopping matrix.
#include "dslash/hop_pass.h"

// Only the projected half of a spinor travels.
static void pack(const Pass *pass, Field *packed) {
    const Field *psi = pass->hop.in;
    const Kernel kernel = {"dslash/pack.cl", "pack_projected",
                           .defines = {{"BITS", psi->layout.bits},
                                       {"COLUMNS", psi->layout.columns},
                                       {"COLOURS", pass->dslash->hopping->gauge->colours},
                                       {"FLAVOURS", pass_flavours(pass)}}};
    Range range = field_range(packed);
    range.untouched = 1 - (double)packed->sites / psi->sites;
    LAUNCH(psi->domain->device, kernel, range, ARG_FIELD(packed), ARG_FIELD(psi),
           ARG_BUFFER(pass_halo(pass)->sources), ARG_INT(packed->sites),
           ARG_INT(adjoint_sign(pass->adjoint)));
}

static void prepare(const Dslash *dslash, int bits, Subset parity) {
    hop_links_get(dslash->links, bits, parity, false);
}

// Of the staged kernel, as `make portability` finds it for SU(3).
static RegisterNeed need_of(const Pass *pass) {
    if (pass->dslash->hopping->gauge->colours > 3)
        return NEED_UNKNOWN;
    if (pass->out->layout.bits == 64)
        return NEED_256;
    return pass_flavours(pass) == 2 ? NEED_168 : NEED_128;
}

static Sweep sweep_of(const Pass *pass) {
    Sweep sweep = pass_sweep(pass);
    sweep.lanes = pass->ghosts ? 1 : sweep.domain->lanes;
    const Layout layout = pass->out->layout;
    if (pass_flavours(pass) == 1)
        sweep.registers.few = layout.bits == 64 ? 168 : layout.bits == 32 ? 128 : 96;
    else
        sweep.registers.few = 168;
    sweep.registers.need = need_of(pass);
    return sweep;
}

// One column may find its links still in the cache, which is the variant for small lattices.
// Several share their links, and may gain from having them expanded. Neither changes a bit.
static int variant_count(const Pass *pass) {
    const Field *out = pass->out;
    const DeviceInfo *info = device_info(out->domain->device);
    if (out->layout.columns == 1)
        return info->vendor == VENDOR_NVIDIA ? 2 : 1; // the others' loads carry no cache hint
    return info->is_gpu && out->layout.bits < 64 ? 2 : 1;
}

static bool is_expanded(const Pass *pass, int variant) {
    return variant && pass->out->layout.columns > 1;
}

static Kernel hop_kernel(const Pass *pass, int variant) {
    const Hop *hop = &pass->hop;
    const char *file = pass_is_staged(pass) ? "dslash/staged_hop.cl" : "dslash/hop.cl";
    Kernel kernel = pass_kernel(pass, file, "hop");
    kernel_define(&kernel, "SITE_PLACE",
                  (int)(site_matrix_is_unit(hop->site) ? SITE_NOWHERE : hop->place));
    kernel_define(&kernel, "SITE_PARTS", site_matrix_parts(hop->site));
    kernel_define(&kernel, "SITES_PER_PARTIAL", sites_per_partial(pass->out));
    kernel_define(&kernel, "LANES", sweep_of(pass).lanes);
    kernel_define(&kernel, "EXPANDED", is_expanded(pass, variant));
    kernel_define(&kernel, "STREAMS", !variant || is_expanded(pass, variant));
    return kernel;
}

static void launch(const Pass *pass, Choice choice) {
    const Hop *hop = &pass->hop;
    const Field *links = hop_links_get(pass->dslash->links, pass->out->layout.bits,
                                       pass->out->subset, is_expanded(pass, choice.of[0]));
    pass_launch(
        pass, choice, links, hop->site.blocks,
        (HopScalars){.factor = hop->factor, .site = site_scalars(hop->site, pass_flavours(pass))});
}

const HopKind WILSON_HOP = {.ghost_spins = 2,
                            .force_file = "dslash/derivative.cl",
                            .pack = pack,
                            .prepare = prepare,
                            .variant_count = variant_count,
                            .kernel = hop_kernel,
                            .sweep = sweep_of,
                            .launch = launch};

void dslash_apply_direction(const Dslash *dslash, Field *out, const Field *in, HopDirection term,
                            Adjoint adjoint) {
    Hopping *hopping = dslash->hopping;
    const Field *links = hop_links_get(dslash->links, in->layout.bits, out->subset, false);
    Pass pass = {.dslash = dslash, .out = out, .hop = {.in = in}, .adjoint = adjoint};
    Field ghosts = pass_exchange_face(&pass, term.dir);
    pass.ghosts = &ghosts;
    const Kernel kernel = pass_kernel(&pass, "dslash/one_direction.cl", "hop_one_direction");
    const Range range = {{term.count, in->layout.columns},
                         {16, in->layout.columns},
                         1 - (double)term.count / in->sites};
    const float factor = (float)term.factor;
    LAUNCH(in->domain->device, kernel, range, ARG_FIELD(out), ARG_FIELD(in), ARG_FIELD(&ghosts),
           ARG_FIELD(links), ARG_BUFFER(term.sites), ARG_VALUE(term.count), ARG_VALUE(term.dir),
           ARG_VALUE(factor), ARG_INT(out->subset), ARG_INT(adjoint_sign(adjoint)),
           ARG_VALUE(hopping->phases));
    field_destroy(&ghosts);
}
