// Solutions of (A + shift) x = b beside CG on A. Their residuals are zeta times CG's own, so they
// need no further products with A (Jegerlehner, hep-lat/9612014). The vectors of all shifts follow
// one another in one buffer, `stride` sites apart, and the second dimension is the shift.
#include "field/site.cl"
#include "solver/state.h"

// Between CG's alpha and its step. `record` may be null.
kernel void shift_coefficients(global ShiftState *shifts, global const ColumnState *base,
                               global CgStep *record) {
    global ShiftState *state = shifts + get_global_id(1);
    if (record && state == shifts && base->status == COLUMN_ACTIVE &&
        state->base_steps < MOST_RECORDED_STEPS) {
        const CgStep step = {base->alpha.re, base->beta.re};
        record[state->base_steps++] = step;
    }
    const double zeta = state->zeta, previous = state->previous_zeta;
    // The margin spares most shifts a refinement.
    const double target2 = state->leeway * state->leeway * base->target2 / 4;
    state->active = base->status == COLUMN_ACTIVE && zeta * zeta * base->residual2 > target2;
    if (!state->active)
        return;
    const double alpha = base->alpha.re, beta = state->steps++ ? base->beta.re : 0;
    const double ratio =
        1 / (1 + alpha * (state->shift + beta * (1 - zeta / previous) / state->base_alpha));
    state->alpha = alpha * ratio;
    state->beta = beta * (zeta / previous) * (zeta / previous);
    state->base_alpha = alpha;
    state->previous_zeta = zeta;
    state->zeta = zeta * ratio;
}

INLINE Site load_at(int bits, global const void *field, int site) {
    Site v;
    load_site(v.z, LAYOUT(bits, 1, COMPONENTS), field, site, 0);
    return v;
}

// p = zeta r + beta p, and x += alpha p in 64 bit.
kernel void shift_step(global const ShiftState *shifts, Output x, Output p, Input r, int sites,
                       int stride) {
    const ShiftState state = shifts[get_global_id(1)];
    const int site = (int)get_global_id(0), place = site + stride * (int)get_global_id(1);
    if (site >= sites || !state.active)
        return;
    const Site kept = site_scale(state.beta, load_at(KRYLOV_BITS, p, place));
    const Site direction =
        site_add_scaled(kept, state.previous_zeta, load_at(KRYLOV_BITS, r, site));
    const Site moved = site_add_scaled(load_at(64, x, place), state.alpha, direction);
    store_site(direction.z, LAYOUT(KRYLOV_BITS, 1, COMPONENTS), p, place, 0);
    store_site(moved.z, LAYOUT(64, 1, COMPONENTS), x, place, 0);
}

// One shift's solution, rescaled.
kernel void shift_solution(Output out, Input x, double factor, int sites, int first) {
    const int site = (int)get_global_id(0);
    if (site < sites)
        store(out, site, site_scale(factor, load_at(64, x, first + site)));
}
