// Replacing the iterated residual r by the true one, without losing the search direction p.

#include "solver/krylov.cl"

// Given the squared norm of what rounding had added to r, relative to the new r. The residual may
// next fall until as much would be a small part of it.
INLINE void note_replacement(global ColumnState *state, double relative_drift2) {
    const double margin = 30, drift_of_peak2 = relative_drift2 * state->residual2 / state->peak2;
    if (state->status != COLUMN_FRESH)
        state->fall2 =
            fmin(state->least_fall2, fmax(state->most_fall2, margin * margin * drift_of_peak2));
    state->peak2 = state->residual2;
}

kernel void replace_residual(States states, int sites, Output r, Output p, Input true_r) {
    const int site = own_site();
    if (site >= sites || !is_running(states))
        return;
    global const ColumnState *state = states + own_column();
    const Site residual = load(true_r, site);
    Site direction = residual;
    if (state->status != COLUMN_FRESH) {
        const Site past = site_add_scaled(load(p, site), -1, load(r, site));
        direction = site_add_product(site_times(working(state->renew), residual),
                                     working(state->keep), past);
    }
    store(r, site, residual);
    store(p, site, direction);
}
