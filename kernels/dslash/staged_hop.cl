// The kernel of hop.cl in the stages of common/staging.cl. It has the same arithmetic in the same
// order, and so gives the same bits.
#undef COMPONENTS
#define COMPONENTS (4 * FLAVOURS * COLOURS)

#include "common/sweep.cl"
#include "dslash/staged_reduction.cl"
#include "dslash/staged_site.cl"
#include "dslash/staged_sum.cl"

kernel void hop(Tiles tiles, Output out, Input in, Input ghosts, Input diagonal, Input links,
                Input blocks, HopScalars s, Phases phases, FUSED_PARAMETERS) {
    const int site = swept_site(tiles), column = own_column();
    if (site >= HALF_VOLUME || (states && !is_running(states)))
        return;
    const HopInputs from = {in, ghosts, links, s.adjoint};
    Spinor result = staged_sum(from, phases, standpoint(site, s.parity, column));
    const SiteMatrix m = site_matrix_of(blocks, s.site, s.adjoint);
    finish_chirality(&result, diagonal, m, (scalar)s.factor, site, column, 0);
    finish_chirality(&result, diagonal, m, (scalar)s.factor, site, column, 1);
    const Site image = site_of((Complex *)&result);
    const Site stored = staged_reduction(image, diagonal, out, after(site, image.z, COMPONENTS),
                                         column, FUSED_ARGUMENTS);
    store_site(stored.z, SPINOR_LAYOUT, out, site, column);
}
