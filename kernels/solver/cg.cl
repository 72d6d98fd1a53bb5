// Conjugate gradients for A = M M^+, M^+ M or a positive M, in the order in which its kernels run.
#include "solver/fused.cl"
#include "solver/replace.cl"

// The share of |r|^2 below which the next cannot be foretold, for rounding.
#define LEAST_RHO (BITS == 64 ? 1e-15 : 1e-7)

// Sums r'^+ (p - r), |r'|^2 and |r' - r|^2 for the true residual r'.
kernel void cg_compare(States states, int sites, Partials partials, Input true_r, Input r,
                       Input p) {
    const int site = own_site();
    if (site >= sites)
        return;
    const Site residual = load(true_r, site), iterated = load(r, site);
    const Complex overlap = site_dot(residual, site_add_scaled(load(p, site), -1, iterated));
    const real sums[] = {overlap.re, overlap.im, site_norm2(residual),
                         site_norm2(site_add_scaled(residual, -1, iterated))};
    store_sums(sums, 4, partials, site);
}

// beta is proportional to rho = |r|^2, and the past direction must be orthogonal to r.
SUMMING_KERNEL void cg_resume(States states, Partials partials, int groups) {
    local double scratch[4 * GROUP];
    double sums[4];
    load_totals(sums, 4, scratch, partials, groups);
    if (get_local_id(0) != 0 || !is_running(states))
        return;
    global ColumnState *state = states + own_column();
    const double old_rho = state->rho.re;
    state->keep = coefficient_of(sums[2] / old_rho, 0);
    state->renew = coefficient_of(1 - sums[0] / old_rho, -sums[1] / old_rho);
    state->beta.re *= state->keep.re;
    state->rho = coefficient_of(sums[2], 0);
    note_replacement(state, sums[3] / sums[2]);
}

// alpha = |r|^2 / p^+ A p, where that is the first of `count` sums.
INLINE void find_alpha(States states, int count, local double *scratch, Partials partials,
                       int groups) {
    double sums[2];
    load_totals(sums, count, scratch, partials, groups);
    global ColumnState *state = states + own_column();
    if (get_local_id(0) == 0)
        set_alpha(state, coefficient_of(state->rho.re / sums[0], 0));
}

SUMMING_KERNEL void cg_alpha(States states, Partials partials, int groups) {
    local double scratch[GROUP];
    find_alpha(states, 1, scratch, partials, groups);
}

// For a positive M, these two take the place of that one and of the second operator.
SUMMING_KERNEL void cg_alpha_of_overlap(States states, Partials partials, int groups) {
    local double scratch[2 * GROUP];
    find_alpha(states, 2, scratch, partials, groups);
}

kernel void cg_descend(States states, int sites, Partials partials, Output r, Input image) {
    const int site = own_site();
    if (site < sites && is_running(states))
        store(r, site, descended(load(image, site), r, site, own_column(), states, partials));
}

// beta = r^+ (r - previous r) / |previous r|^2, which is Polak and Ribiere's form: it forgives
// rounding.
INLINE double beta_of(double old_rho, double rho, double overlap) {
    return (overlap > 0 ? overlap : rho) / old_rho;
}

// In least squares, each step lowers the squared residual by alpha |previous r|^2.
INLINE void end_iteration(global ColumnState *state, double old_rho, double rho, double beta) {
    state->rho.re = rho;
    set_beta(state, coefficient_of(beta, 0),
             state->least_squares ? state->residual2 - state->alpha.re * old_rho : rho);
}

SUMMING_KERNEL void cg_beta(States states, Partials partials, int groups) {
    local double scratch[2 * GROUP];
    double sums[2];
    load_totals(sums, 2, scratch, partials, groups);
    global ColumnState *state = states + own_column();
    if (get_local_id(0) == 0 && state->steps)
        end_iteration(state, state->rho.re, sums[0], beta_of(state->rho.re, sums[0], sums[1]));
}

// x += alpha p, and p = r + beta p
INLINE void move(global void *x, global void *p, Site residual, int site, double alpha,
                 double beta) {
    const Site direction = load(p, site);
    store_as(CORRECTION_BITS, x, site,
             site_add_scaled(load_as(CORRECTION_BITS, x, site), (scalar)alpha, direction));
    store(p, site, site_add_scaled(residual, (scalar)beta, direction));
}

kernel void cg_step(States states, int sites, Output x, Output p, Input r) {
    const int site = own_site();
    global const ColumnState *state = states + own_column();
    if (site < sites && state->steps)
        move(x, p, load(r, site), site, state->alpha.re, state->beta.re);
}

// All that follows w = A p in an iteration, from the sums of FUSED_CONJUGATE. They foretell the
// next |r|^2. Each work-group adds them up for itself, and the first writes the `next` states.
SUMMING_KERNEL void cg_advance(States states, int sites, States next, Partials partials, int groups,
                               Output x, Output r, Output p, Input w) {
    local double scratch[4 * GROUP];
    double sums[4];
    load_totals(sums, 4, scratch, partials, groups);
    const double old_rho = sums[2], alpha = old_rho / sums[0];
    const double overlap = alpha * (alpha * sums[1] - sums[3]);
    const double rho = fmax(old_rho - alpha * sums[3] + overlap, LEAST_RHO * old_rho);
    const double beta = beta_of(old_rho, rho, overlap);
    global ColumnState *state = next + own_column();
    const int site = own_site();
    if (site == 0) {
        *state = states[own_column()];
        set_alpha(state, coefficient_of(alpha, 0));
        if (state->steps)
            end_iteration(state, old_rho, rho, beta);
    }
    if (site >= sites || !is_running(states) || !is_usable(coefficient_of(alpha, 0)))
        return;
    const Site residual = site_add_scaled(load(r, site), (scalar)-alpha, load(w, site));
    store(r, site, residual);
    move(x, p, residual, site, alpha, is_usable(coefficient_of(beta, 0)) ? beta : 0);
}
