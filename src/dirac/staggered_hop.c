// The kernel of the staggered hopping matrix.
#include "base/memory.h"
#include "dirac/hop_pass.h"

static void pack(const Pass *pass, Field *packed) {
    halo_pack(pass_halo(pass), packed, pass->hop.in);
}

// Those over one step, and those over three, which may have no buffer.
static void get_links(const Field *links[2], Hopping *hopping, const LinkRecipe *recipe, int bits,
                      Subset parity) {
    const bool is_plain = recipe->scheme == LINKS_PLAIN;
    links[0] = is_plain ? hop_links_get(&hopping->links, bits, parity, false)
                        : hop_links_improved(&hopping->links, recipe, bits, parity);
    links[1] = is_plain ? NULL : links[0] + 1;
}

static void prepare(Hopping *hopping, const LinkRecipe *recipe, int bits, Subset parity) {
    const Field *links[2];
    get_links(links, hopping, recipe, bits, parity);
}

// Of a work-item: all, if their sums fit into its registers.
static int own_columns(const Pass *pass) {
    const Layout layout = pass->out->layout;
    return layout.bits < 64 && layout.columns * layout.components <= 16 ? layout.columns : 1;
}

static Sweep sweep_of(const Pass *pass) {
    Sweep sweep = pass_sweep(pass);
    sweep.columns /= own_columns(pass);
    sweep.few_registers = pass->out->layout.bits == 64 ? 128 : own_columns(pass) > 1 ? 96 : 64;
    return sweep;
}

// The second leaves the links in the cache, which work-items that share them always do.
static int variant_count(const Pass *pass) {
    return device_info(pass->out->domain->device)->is_gpu && sweep_of(pass).columns == 1 ? 2 : 1;
}

static Kernel hop_kernel(const Pass *pass, int variant) {
    const LinkRecipe *recipe = pass->hop.staggered;
    Kernel kernel = pass_kernel(pass, "dirac/staggered_hop.cl", "staggered_hop");
    kernel_define(&kernel, "SPANS",
                  (recipe->scheme != LINKS_PLAIN) + recipe_has_long_links(recipe));
    kernel_define(&kernel, "GRANULE", granule_of(pass->out));
    kernel_define(&kernel, "STREAMS", !variant && sweep_of(pass).columns == 1);
    kernel_define(&kernel, "OWN_COLUMNS", own_columns(pass));
    return kernel;
}

// H^+ = -H, and the site matrix is a number.
static void launch(const Pass *pass, Choice choice) {
    const Hop *hop = &pass->hop;
    const Field *links[2];
    get_links(links, pass->hopping, hop->staggered, pass->out->layout.bits, pass->out->subset);
    const double multiple = hop->place == SITE_NOWHERE ? 1 : hop->site.scalar;
    const double factor =
        adjoint_sign(pass->adjoint) * hop->factor * (hop->place == SITE_ON_RESULT ? multiple : 1);
    const Kernel kernel = hop_kernel(pass, choice.of[0]);
    Argument arguments[] = {ARG_PASS(pass),
                            ARG_FIELD(links[0]),
                            ARG_IF_ANY(links[1]),
                            ARG_IF_ANY(hop->diagonal),
                            ARG_VALUE(factor),
                            ARG_VALUE(multiple),
                            ARG_INT(pass->out->subset),
                            ARG_VALUE(pass->hopping->phases),
                            ARG_FINISH(hop->finish)};
    sweep_launch(sweep_of(pass), &kernel, choice, arguments, COUNT_OF(arguments));
}

const HopKind STAGGERED_HOP = {.ghost_spins = 1,
                               "dirac/staggered_derivative.cl",
                               pack,
                               prepare,
                               variant_count,
                               hop_kernel,
                               sweep_of,
                               launch};
