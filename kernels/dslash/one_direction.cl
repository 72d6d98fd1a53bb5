#include "dslash/hop_links.cl"
#include "dslash/neighbours.cl"

// One of the eight terms of factor H in, at the listed sites. Entries of -1 are skipped.
kernel void hop_one_direction(Output out, Input in, Input ghosts, Input links,
                              global const int *sites, int count, int dir, float factor, int parity,
                              int adjoint, Phases phases) {
    const int site = (int)get_global_id(0) < count ? sites[get_global_id(0)] : -1;
    if (site < 0)
        return;
    const Standpoint here = standpoint(site, parity, (int)get_global_id(1));
    const Matrix u = matrix_scale(factor, load_hop_link(links, site, dir, false, false));
    const int step = 1 - 2 * (dir % 2);
    Spinor sum = {0};
    UNROLL_ON_GPU
    for (int mu = 0; mu < 4; mu++) // makes mu a constant for the projectors
        if (mu == dir / 2)
            sum = add_expanded(
                sum, transported(u, neighbour(in, ghosts, phases, here, mu, step, adjoint)), mu,
                projector_sign(step, adjoint));
    store_site((const Complex *)&sum, SPINOR_LAYOUT, out, site, here.column);
}
