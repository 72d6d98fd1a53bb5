// BiCGStab for M x = b, in the order in which an iteration runs. The vector s shares r's storage.
#include "solver/krylov.cl"

// For a residual that the host has replaced: sums shadow^+ r and |r|^2.
SUMMING_KERNEL void bicgstab_resume(States states, int sites, Partials partials, Output shadow,
                                    Input r) {
    local double scratch[3 * GROUP];
    const bool fresh = states[own_column()].status == COLUMN_FRESH;
    double sums[3] = {0, 0, 0};
    const int count = running_sites(states, sites);
    FOR_SITES_OF_ITEM (site, count) {
        const Site residual = load(r, site);
        if (fresh)
            store(shadow, site, residual);
        accumulate_dot(sums, load(shadow, site), residual);
        sums[2] += site_norm2(residual);
    }
    store_partials(ADD, sums, 3, scratch, partials);
}

// p = r + beta (p - omega v)
SUMMING_KERNEL void bicgstab_direction(States states, int sites, Output p, Input r, Input v) {
    const ColumnState state = states[own_column()];
    const Complex beta = working(state.beta), minus_omega = scale(-1, working(state.omega));
    const int count = running_sites(states, sites);
    FOR_SITES_OF_ITEM (site, count) {
        Site direction = load(r, site);
        if (state.status != COLUMN_FRESH)
            direction = site_add_product(
                direction, beta, site_add_product(load(p, site), minus_omega, load(v, site)));
        store(p, site, direction);
    }
}

// Sums a^+ b, |a|^2 and |b|^2.
SUMMING_KERNEL void bicgstab_overlap(States states, int sites, Partials partials, Input a,
                                     Input b) {
    local double scratch[4 * GROUP];
    double sums[4] = {0, 0, 0, 0};
    const int count = running_sites(states, sites);
    FOR_SITES_OF_ITEM (site, count) {
        const Site left = load(a, site), right = load(b, site);
        accumulate_dot(sums, left, right);
        sums[2] += site_norm2(left);
        sums[3] += site_norm2(right);
    }
    store_partials(ADD, sums, 4, scratch, partials);
}

// alpha = rho / shadow^+ v, with v = M p
SUMMING_KERNEL void bicgstab_alpha(States states, Partials partials, int groups) {
    local double scratch[4 * GROUP];
    double sums[4];
    load_totals(sums, 4, scratch, partials, groups);
    if (!updates_state(states))
        return;
    global ColumnState *state = states + own_column();
    state->previous_rho = state->rho;
    state->alpha = scalar_over(state->rho, scalar_of(sums[0], sums[1]));
    state->status = is_usable(state->alpha) ? COLUMN_ACTIVE : COLUMN_BROKEN;
}

// s = r - alpha v
SUMMING_KERNEL void bicgstab_half_step(States states, int sites, Output r, Input v) {
    const Complex minus_alpha = scale(-1, working(states[own_column()].alpha));
    const int count = running_sites(states, sites);
    FOR_SITES_OF_ITEM (site, count) {
        store(r, site, site_add_product(load(r, site), minus_alpha, load(v, site)));
    }
}

// omega = t^+ s / |t|^2, with t = M s. Where t and s are nearly orthogonal it is enlarged, which
// keeps rho accurate (Sleijpen and van der Vorst, Numer. Algorithms 10, 203).
SUMMING_KERNEL void bicgstab_omega(States states, Partials partials, int groups) {
    local double scratch[4 * GROUP];
    double sums[4];
    load_totals(sums, 4, scratch, partials, groups);
    if (!updates_state(states))
        return;
    const double least_cosine = 0.7;
    const double cosine = sqrt((sums[0] * sums[0] + sums[1] * sums[1]) / (sums[2] * sums[3]));
    const double factor = fmax(1, least_cosine / cosine) / sums[2];
    const Scalar omega = scalar_of(factor * sums[0], factor * sums[1]);
    states[own_column()].omega = is_usable(omega) ? omega : scalar_of(0, 0);
}

// x += alpha p + omega s and r = s - omega t. Sums shadow^+ r and |r|^2.
SUMMING_KERNEL void bicgstab_step(States states, int sites, Partials partials, Output x, Output r,
                                  Input p, Input t, Input shadow) {
    local double scratch[3 * GROUP];
    const Complex alpha = working(states[own_column()].alpha);
    const Complex omega = working(states[own_column()].omega);
    double sums[3] = {0, 0, 0};
    const int count = running_sites(states, sites);
    FOR_SITES_OF_ITEM (site, count) {
        const Site s = load(r, site);
        const Site moved = site_add_product(load(x, site), alpha, load(p, site));
        store(x, site, site_add_product(moved, omega, s));
        const Site residual = site_add_product(s, scale(-1, omega), load(t, site));
        store(r, site, residual);
        accumulate_dot(sums, load(shadow, site), residual);
        sums[2] += site_norm2(residual);
    }
    store_partials(ADD, sums, 3, scratch, partials);
}

// beta = rho alpha / (previous rho omega), with rho = shadow^+ r
SUMMING_KERNEL void bicgstab_beta(States states, Partials partials, int groups,
                                  int iterations_done) {
    local double scratch[3 * GROUP];
    double sums[3];
    load_totals(sums, 3, scratch, partials, groups);
    if (!updates_state(states))
        return;
    global ColumnState *state = states + own_column();
    state->rho = scalar_of(sums[0], sums[1]);
    state->beta = scalar_times(scalar_over(state->rho, state->previous_rho),
                               scalar_over(state->alpha, state->omega));
    judge(state, sums[2], iterations_done);
}
