// Walking along links, across the block's boundaries too.
#pragma once

#include "common/ghosts.cl"
#include "gauge/fields.cl"

typedef struct {
    global const void *owned, *ghosts;
    global const void *staples, *staple_ghosts; // if they are stored
} Links;

// For each link and each of its six sides, the staple around that side, compressed.
#define STAPLE_LAYOUT LAYOUT(64, 24, COMPRESSED_COMPONENTS)

typedef struct {
    int mu, sign;
} Step;

INLINE Step step_of(int mu, int sign) {
    const Step a = {mu, sign};
    return a;
}

INLINE Step reversed(Step a) {
    return step_of(a.mu, -a.sign);
}

// The six ways, numbered by `side`, to step off a link in direction mu.
INLINE Step side_step(int mu, int side) {
    return step_of((mu + 1 + side / 2) % 4, side % 2 ? -1 : 1);
}

INLINE int4 after(int4 x, Step a) {
    return x + a.sign * unit(a.mu);
}

// The number of a point among the ghosts if it is one, else among the block's sites.
INLINE int index_near_block(int4 x) {
    return is_ghost(x) ? ghost_slot(x, 2) : any_index(wrapped(x));
}

// The link from x to after(x, a).
INLINE Matrix link_along(Links links, int4 x, Step a) {
    const int4 base = a.sign > 0 ? x : after(x, a);
    Matrix u = load_link(is_ghost(base) ? links.ghosts : links.owned, index_near_block(base), a.mu);
    if (a.sign < 0)
        u = dagger(u);
    return u;
}

// The path from x to after(x, a) that goes round the other three sides of a plaquette.
INLINE Matrix staple(Links links, int4 x, Step a, Step via) {
    const int4 out = after(x, via);
    return product(product(link_along(links, x, via), link_along(links, out, a)),
                   link_along(links, after(out, a), reversed(via)));
}

// The same in the form in which it is stored, so that the bits are equal whether it is or not.
INLINE Matrix reusable_staple(Links links, int4 x, Step a, Step via, bool is_stored) {
    const int4 base = a.sign > 0 ? x : after(x, a);
    const int side = 2 * ((via.mu + 3 - a.mu) % 4) + (via.sign < 0);
    Matrix u;
    if (is_stored)
        load_site(u.e, STAPLE_LAYOUT, is_ghost(base) ? links.staple_ghosts : links.staples,
                  index_near_block(base), 6 * a.mu + side);
    else
        u = staple(links, base, step_of(a.mu, 1), via);
    u = decompressed(u);
    if (a.sign < 0)
        u = dagger(u);
    return u;
}
