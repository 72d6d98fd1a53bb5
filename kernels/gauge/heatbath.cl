// Updates of one link in each of its SU(2) subgroups in turn (Cabibbo and Marinari).
#include "common/philox.h"
#include "gauge/staples.cl"
#include "gauge/subgroups.cl"

typedef struct {
    RandomStream stream;
    Word site, draw;
} Dice;

INLINE double4 roll(Dice *dice) {
    const RandomBlock bits = random_block(dice->stream, dice->site, dice->draw++);
    return (double4)(random_uniform(bits.w[0]), random_uniform(bits.w[1]),
                     random_uniform(bits.w[2]), random_uniform(bits.w[3]));
}

// Draws d = 1 - Re a from the density sqrt(d (2 - d)) exp(-alpha d): by Kennedy and Pendleton's
// method, or by Creutz's where alpha is small. Either accepts most of its tries.
INLINE double draw_depth(double alpha, Dice *dice) {
    for (;;) {
        const double4 u = roll(dice);
        double depth = 2 * u.x, chance2 = 0;
        if (alpha > 2) {
            const double cosine = cospi(2 * u.y);
            depth = -(log(u.x) + cosine * cosine * log(u.z)) / alpha;
            chance2 = 1 - depth / 2;
        } else {
            depth = alpha > 0 ? -log1p(u.x * expm1(-2 * alpha)) / alpha : depth;
            chance2 = depth * (2 - depth);
        }
        if (u.w * u.w <= chance2)
            return depth;
    }
}

// An element of SU(2) with the weight exp(alpha Re a).
INLINE Quaternion draw_element(double alpha, Dice *dice) {
    const double depth = draw_depth(alpha, dice), radius = sqrt(depth * (2 - depth));
    const double4 u = roll(dice);
    const double across = 2 * radius * sqrt(u.x * (1 - u.x));
    const Quaternion q = {{1 - depth, radius * (2 * u.x - 1)},
                          {across * cospi(2 * u.y), across * sinpi(2 * u.y)}};
    return q;
}

// Updates the links in direction mu at the listed sites, no two of which share a loop: by heatbath,
// or by a reflection that keeps the action if OVERRELAX is 1. `others` is the same buffer as
// `links`.
kernel void update(Output links, Input others, Input ghosts, global const int *sites, int first,
                   int count, int mu, ACTION_PARAMETERS, RandomStream stream, int4 origin,
                   int4 size) {
    if ((int)get_global_id(0) >= count)
        return;
    const int site = sites[first + get_global_id(0)];
    const int4 x = point_of_any(site);
    const Links around = {others, ghosts};
    const Matrix sum = staples(around, x, mu, ACTION_ARGUMENTS);
    Matrix u = load_link(links, site, mu), w = product(u, sum);
    Dice dice = {stream, global_site(x + origin, size), (Word)mu << 32};
    UNROLL_COLOURS
    for (int i = 0; i < COLOURS; i++) {
        UNROLL_COLOURS
        for (int j = 0; j < COLOURS; j++) {
            if (j <= i)
                continue;
            Quaternion r;
            const double alpha = best_rotation(&r, w, i, j);
            r = quaternion_times(OVERRELAX ? r : draw_element(alpha, &dice), r);
            u = rotate_rows(r, i, j, u);
            w = rotate_rows(r, i, j, w);
        }
    }
    store_link(links, site, mu, u);
}
