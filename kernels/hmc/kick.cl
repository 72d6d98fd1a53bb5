#include "common/sum.cl"
#include "field/site.cl"

// P += step F. Also finds the sum and the largest of the lengths sqrt(F_a F_a).
SUMMING_KERNEL void kick(global double *sums, global double *maxima, Output momenta, Input force,
                         double step, int sites) {
    local double sum_scratch[GROUP], maximum_scratch[GROUP];
    double sum = 0, largest = 0;
    FOR_SITES_OF_ITEM (site, sites) {
        const Site f = load(force, site);
        store(momenta, site, site_add_scaled(load(momenta, site), step, f));
        const double size = sqrt(site_norm2(f));
        sum += size;
        largest = fmax(largest, size);
    }
    store_partials(ADD, &sum, 1, sum_scratch, sums);
    store_partials(MAXIMISE, &largest, 1, maximum_scratch, maxima);
}
