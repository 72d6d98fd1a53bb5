// Wilson loops grow one link at a time, so that only nearest neighbours are read. Their parts are
// laid out as links, with the loop's spatial direction k as the column.
#include "common/sum.cl"
#include "gauge/paths.cl"

INLINE Matrix part_ahead(Links part, int site, int mu, int column) {
    const int4 x = point_of_any(site) + unit(mu);
    return load_link(is_ghost(x) ? part.ghosts : part.owned, index_near_block(x), column);
}

// From r to r + 1: `base` is the line from x to x + r k, and `post` the temporal link at its end.
// For r = 0 there is no old base, and the old posts are the links.
SUMMING_KERNEL void widen(Output base, Output post, Input links, Input old_base, Input base_ghosts,
                          Input old_post, Input post_ghosts) {
    const Links bases = {old_base, base_ghosts}, posts = {old_post, post_ghosts};
    const int k = own_direction();
    FOR_SITES_OF_ITEM (site, VOLUME) {
        Matrix line = load_link(links, site, k);
        if (old_base)
            line = product(line, part_ahead(bases, site, k, k));
        store_link(base, site, k, line);
        store_link(post, site, k, part_ahead(posts, site, k, old_base ? k : 3));
    }
}

// From t to t + 1: `arch` joins the base's ends through the time t. Sums Re tr(arch base^+).
SUMMING_KERNEL void heighten(global double *partials, Output arch, Input links, Input base,
                             Input post, Input old_arch, Input arch_ghosts) {
    local double scratch[GROUP];
    const Links arches = {old_arch, arch_ghosts};
    const int k = own_direction();
    double sum = 0;
    FOR_SITES_OF_ITEM (site, VOLUME) {
        const Matrix higher =
            product(product(load_link(links, site, 3), part_ahead(arches, site, 3, k)),
                    dagger(load_link(post, site, k)));
        store_link(arch, site, k, higher);
        sum += real_trace(higher, dagger(load_link(base, site, k)));
    }
    store_partials(ADD, &sum, 1, scratch, partials);
}
