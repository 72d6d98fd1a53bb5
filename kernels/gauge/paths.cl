// Walking along links, across the block's boundaries too.
#pragma once

#include "common/ghosts.cl"
#include "gauge/fields.cl"

typedef struct {
    global const void *owned, *ghosts;
} Links;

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
INLINE Matrix detour(Links links, int4 x, Step a, Step via) {
    const int4 out = after(x, via);
    return product(product(link_along(links, x, via), link_along(links, out, a)),
                   link_along(links, after(out, a), reversed(via)));
}
