// BiCGStab for M x = b, in the order in which its kernels run. The vector s shares r's storage.
#include "solver/replace.cl"

// Sums shadow^+ r', |r'|^2 and |r' - r|^2 for the true residual r'.
kernel void bicgstab_compare(States states, int sites, Partials partials, Input true_r, Input r,
                             Output shadow) {
    const int site = own_site();
    if (site >= sites)
        return;
    const Site residual = load(true_r, site);
    if (states[own_column()].status == COLUMN_FRESH)
        store(shadow, site, residual);
    const Complex rho = site_dot(load(shadow, site), residual);
    const real sums[] = {rho.re, rho.im, site_norm2(residual),
                         site_norm2(site_add_scaled(residual, -1, load(r, site)))};
    store_sums(sums, 4, partials, site);
}

// beta is proportional to rho.
SUMMING_KERNEL void bicgstab_resume(States states, Partials partials, int groups) {
    local double scratch[4 * GROUP];
    double sums[4];
    load_totals(sums, 4, scratch, partials, groups);
    if (get_local_id(0) != 0 || !is_running(states))
        return;
    global ColumnState *state = states + own_column();
    const Coefficient rho = coefficient_of(sums[0], sums[1]);
    state->renew = coefficient_of(1, 0);
    state->keep = coefficient_over(rho, state->rho);
    state->rho = rho;
    note_replacement(state, sums[3] / sums[2]);
}

// alpha = rho / shadow^+ v, with v = M p
SUMMING_KERNEL void bicgstab_alpha(States states, Partials partials, int groups) {
    local double scratch[2 * GROUP];
    double sums[2];
    load_totals(sums, 2, scratch, partials, groups);
    global ColumnState *state = states + own_column();
    if (get_local_id(0) == 0)
        set_alpha(state, coefficient_over(state->rho, coefficient_of(sums[0], sums[1])));
}

// s = r - alpha v
kernel void bicgstab_half_step(States states, int sites, Output r, Input v) {
    const int site = own_site();
    if (site >= sites || !states[own_column()].steps)
        return;
    const Complex alpha = working(states[own_column()].alpha);
    store(r, site, site_add_product(load(r, site), negated(alpha), load(v, site)));
}

// omega = t^+ s / |t|^2, with t = M s. Where t and s are nearly orthogonal it is enlarged, which
// keeps rho accurate (Sleijpen and van der Vorst, Numer. Algorithms 10, 203).
INLINE Coefficient omega_of(Coefficient ts, double tt, double ss) {
    const double least_cosine = 0.7;
    const double cosine = sqrt((ts.re * ts.re + ts.im * ts.im) / (tt * ss));
    const double factor = fmax(1, least_cosine / cosine) / tt;
    const Coefficient omega = coefficient_of(factor * ts.re, factor * ts.im);
    const bool usable = is_usable(omega);
    return coefficient_of(usable ? omega.re : 0, usable ? omega.im : 0);
}

// The sums of FUSED_MINIMISE also give |r|^2 and rho = shadow^+ r of the next r = s - omega t.
// beta = rho alpha / (previous rho omega)
SUMMING_KERNEL void bicgstab_beta(States states, Partials partials, int groups) {
    local double scratch[8 * GROUP];
    double sums[8];
    load_totals(sums, 8, scratch, partials, groups);
    global ColumnState *state = states + own_column();
    if (get_local_id(0) != 0 || !state->steps)
        return;
    const Coefficient ts = coefficient_of(sums[0], sums[1]), omega = omega_of(ts, sums[2], sums[3]);
    const Coefficient fall = coefficient_times(omega, coefficient_of(sums[4], sums[5]));
    const Coefficient rho = coefficient_of(sums[6] - fall.re, sums[7] - fall.im);
    const Coefficient beta =
        coefficient_times(coefficient_over(rho, state->rho), coefficient_over(state->alpha, omega));
    state->omega = omega;
    state->rho = rho;
    set_beta(state, beta,
             sums[3] + omega.re * (omega.re * sums[2] - 2 * ts.re) +
                 omega.im * (omega.im * sums[2] - 2 * ts.im));
}

// x += alpha p + omega s, r = s - omega t, and p = r + beta (p - omega v)
kernel void bicgstab_step(States states, int sites, Output x, Output r, Output p, Input t,
                          Input v) {
    const int site = own_site();
    global const ColumnState *state = states + own_column();
    if (site >= sites || !state->steps)
        return;
    const Complex omega = working(state->omega);
    const Site s = load(r, site), direction = load(p, site);
    const Site residual = site_add_product(s, negated(omega), load(t, site));
    const Site past = site_add_product(direction, negated(omega), load(v, site));
    const Site moved =
        site_add_product(load_as(CORRECTION_BITS, x, site), working(state->alpha), direction);
    store_as(CORRECTION_BITS, x, site, site_add_product(moved, omega, s));
    store(r, site, residual);
    store(p, site, site_add_product(residual, working(state->beta), past));
}
