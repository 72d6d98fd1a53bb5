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

INLINE int4 after(int4 x, Step a) {
    return x + a.sign * unit(a.mu);
}

// The link from x to after(x, a).
INLINE Matrix link_along(Links links, int4 x, Step a) {
    const int4 base = a.sign > 0 ? x : after(x, a);
    const bool ghost = is_ghost(base);
    const Matrix u = load_link(ghost ? links.ghosts : links.owned,
                               ghost ? ghost_slot(base, 2) : any_index(wrapped(base)), a.mu);
    return a.sign > 0 ? u : dagger(u);
}

// The path from x to after(x, a) that goes round the other three sides of a plaquette.
INLINE Matrix detour(Links links, int4 x, Step a, Step via) {
    const int4 out = after(x, via);
    return product(product(link_along(links, x, via), link_along(links, out, a)),
                   link_along(links, after(out, a), reversed(via)));
}
