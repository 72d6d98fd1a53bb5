// The minimal-residual method for M x = b, in the order in which its kernels run.
#include "solver/replace.cl"

// Replaces r by the true residual r', and sums |r'|^2 and |r' - r|^2.
kernel void mr_replace(States states, int sites, Partials partials, Input true_r, Output r) {
    const int site = own_site();
    if (site >= sites)
        return;
    const Site residual = load(true_r, site);
    const real sums[] = {site_norm2(residual),
                         site_norm2(site_add_scaled(residual, -1, load(r, site)))};
    store_sums(sums, 2, partials, site);
    store(r, site, residual);
}

SUMMING_KERNEL void mr_resume(States states, Partials partials, int groups) {
    local double scratch[2 * GROUP];
    double sums[2];
    load_totals(sums, 2, scratch, partials, groups);
    if (get_local_id(0) == 0 && is_running(states))
        note_replacement(states + own_column(), sums[1] / sums[0]);
}

// alpha = v^+ r / |v|^2, with v = M r, lowers |r|^2 by |alpha v|^2. Unless M + M^+ is positive,
// that gain fades away, which counts as a breakdown.
SUMMING_KERNEL void mr_alpha(States states, Partials partials, int groups) {
    local double scratch[8 * GROUP];
    double sums[8];
    load_totals(sums, 8, scratch, partials, groups);
    if (get_local_id(0) != 0)
        return;
    global ColumnState *state = states + own_column();
    const double least_gain = 1e-6, gain = (sums[0] * sums[0] + sums[1] * sums[1]) / sums[2];
    set_alpha(state, coefficient_of(sums[0] / sums[2], sums[1] / sums[2]));
    if (state->steps)
        set_beta(state, coefficient_of(gain > least_gain * sums[3], 0), sums[3] - gain);
}

// x += alpha r, and r -= alpha v
kernel void mr_step(States states, int sites, Output x, Output r, Input v) {
    const int site = own_site();
    if (site >= sites || !states[own_column()].steps)
        return;
    const Complex alpha = working(states[own_column()].alpha);
    const Site residual = load(r, site);
    store_as(CORRECTION_BITS, x, site,
             site_add_product(load_as(CORRECTION_BITS, x, site), alpha, residual));
    store(r, site, site_add_product(residual, negated(alpha), load(v, site)));
}
