// The kernel of the staggered hopping matrix.
#include "dslash/hop_pass.h"

static void pack(const Pass *pass, Field *packed) {
    halo_pack(pass_halo(pass), packed, pass->hop.in);
}

// Those over one step, and those over three, which may be NULL or have no buffer.
static void get_links(const Field *links[2], const Dslash *dslash, int bits, Subset parity) {
    HopLinks *all = dslash->links;
    const bool is_whole = pipeline_leaves_group(&all->pipeline);
    links[0] = is_whole ? hop_links_improved(all, dslash->naik_epsilon, bits, parity)
                        : hop_links_get(all, bits, parity, false);
    links[1] = is_whole ? links[0] + 1 : NULL;
}

static void prepare(const Dslash *dslash, int bits, Subset parity) {
    const Field *links[2];
    get_links(links, dslash, bits, parity);
}

// Of a work-item: all, if their sums fit into its registers.
static int own_columns(const Pass *pass) {
    const Layout layout = pass->out->layout;
    return layout.bits < 64 && layout.columns * layout.components <= 16 ? layout.columns : 1;
}

static Sweep sweep_of(const Pass *pass) {
    Sweep sweep = pass_sweep(pass);
    sweep.columns /= own_columns(pass);
    sweep.registers.few = pass->out->layout.bits == 64 ? 128 : own_columns(pass) > 1 ? 96 : 64;
    sweep.registers.need = pass->dslash->hopping->gauge->colours > 3 ? NEED_UNKNOWN : NEED_128;
    return sweep;
}

// The second leaves the links in the cache, which work-items that share them always do.
static int variant_count(const Pass *pass) {
    const bool has_hints = device_info(pass->out->domain->device)->vendor == VENDOR_NVIDIA;
    return has_hints && sweep_of(pass).columns == 1 ? 2 : 1;
}

static Kernel hop_kernel(const Pass *pass, int variant) {
    const LinkPipeline *links = &pass->dslash->links->pipeline;
    Kernel kernel = pass_kernel(pass, "dslash/staggered_hop.cl", "staggered_hop");
    kernel_define(&kernel, "SPANS", pipeline_leaves_group(links) + pipeline_has_long_links(links));
    kernel_define(&kernel, "SITES_PER_PARTIAL", sites_per_partial(pass->out));
    kernel_define(&kernel, "STREAMS", !variant && sweep_of(pass).columns == 1);
    kernel_define(&kernel, "OWN_COLUMNS", own_columns(pass));
    if (pass_is_staged(pass))
        kernel_define(&kernel, "STAGED", true);
    return kernel;
}

// H^+ = -H, and the site matrix is a number.
static void launch(const Pass *pass, Choice choice) {
    const Hop *hop = &pass->hop;
    const Field *links[2];
    get_links(links, pass->dslash, pass->out->layout.bits, pass->out->subset);
    const double multiple = hop->place == SITE_NOWHERE ? 1 : hop->site.scalar;
    const double factor =
        adjoint_sign(pass->adjoint) * hop->factor * (hop->place == SITE_ON_RESULT ? multiple : 1);
    pass_launch(pass, choice, links[0], links[1],
                (HopScalars){.factor = factor, .site = {multiple}});
}

const HopKind STAGGERED_HOP = {.ghost_spins = 1,
                               .force_file = "dslash/staggered_derivative.cl",
                               .pack = pack,
                               .prepare = prepare,
                               .variant_count = variant_count,
                               .kernel = hop_kernel,
                               .sweep = sweep_of,
                               .launch = launch};
