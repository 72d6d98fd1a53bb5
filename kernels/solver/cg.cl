// Conjugate gradients for A x = b with A = M M^+, in the order in which an iteration runs.
#include "solver/krylov.cl"

// p = r + beta p
SUMMING_KERNEL void cg_direction(States states, int sites, Output p, Input r) {
    const bool fresh = states[own_column()].status == COLUMN_FRESH;
    const real beta = (real)states[own_column()].beta.re;
    const int count = running_sites(states, sites);
    FOR_SITES_OF_ITEM (site, count) {
        Site direction = load(r, site);
        if (!fresh)
            direction = site_add_scaled(direction, beta, load(p, site));
        store(p, site, direction);
    }
}

// Sums |v|^2: for v = M^+ p, that is p^+ A p.
SUMMING_KERNEL void cg_norm(States states, int sites, Partials partials, Input v) {
    local double scratch[GROUP];
    double sum = 0;
    const int count = running_sites(states, sites);
    FOR_SITES_OF_ITEM (site, count) {
        sum += site_norm2(load(v, site));
    }
    store_partials(ADD, &sum, 1, scratch, partials);
}

// alpha = |r|^2 / p^+ A p
SUMMING_KERNEL void cg_alpha(States states, Partials partials, int groups) {
    local double scratch[GROUP];
    double curvature;
    load_totals(&curvature, 1, scratch, partials, groups);
    if (!updates_state(states))
        return;
    global ColumnState *state = states + own_column();
    state->previous_rho = state->rho;
    state->alpha = scalar_of(state->rho.re / curvature, 0);
    state->status = is_usable(state->alpha) ? COLUMN_ACTIVE : COLUMN_BROKEN;
}

// x += alpha p and r -= alpha A p. Sums |r|^2.
SUMMING_KERNEL void cg_step(States states, int sites, Partials partials, Output x, Output r,
                            Input p, Input ap) {
    local double scratch[GROUP];
    const real alpha = (real)states[own_column()].alpha.re;
    double sum = 0;
    const int count = running_sites(states, sites);
    FOR_SITES_OF_ITEM (site, count) {
        const Site residual = site_add_scaled(load(r, site), -alpha, load(ap, site));
        store(x, site, site_add_scaled(load(x, site), alpha, load(p, site)));
        store(r, site, residual);
        sum += site_norm2(residual);
    }
    store_partials(ADD, &sum, 1, scratch, partials);
}

// beta = |r|^2 / |previous r|^2
SUMMING_KERNEL void cg_beta(States states, Partials partials, int groups, int iterations_done) {
    local double scratch[GROUP];
    double residual2;
    load_totals(&residual2, 1, scratch, partials, groups);
    if (!updates_state(states))
        return;
    global ColumnState *state = states + own_column();
    state->rho = scalar_of(residual2, 0);
    state->beta = scalar_of(residual2 / state->previous_rho.re, 0);
    judge(state, residual2, iterations_done);
}
