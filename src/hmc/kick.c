#include "hmc/kick.h"

#include <math.h>

#include "base/progress.h"
#include "field/sums.h"

bool kick_force(Term *term, ForceTarget target, bool is_rough, Error *error) {
    const TermMethods *methods = term->methods;
    const Domain *domain = target.force->domain;
    term->usage.forces++;
    term->usage.cost += term->force_cost;
    if (!pause_allows_more(domain->pause, error) ||
        !(is_rough && methods->rough_force ? methods->rough_force : methods->force)(term, target,
                                                                                    error))
        return FAIL_WITHIN(error, "term %s", term->name);
    progress_heartbeat(device_log(domain->device), "integrating, after %d forces of term %s",
                       term->usage.forces, term->name);
    return true;
}

bool kick(Field *momenta, const Field *force, double step, TermUsage *usage, Error *error) {
    Domain *domain = force->domain;
    Sums sizes = sums_create(domain, force->sites, 4),
         maxima = sums_create(domain, force->sites, 4);
    const Kernel kernel = layout_kernel(force->layout, "hmc/kick.cl", "kick");
    LAUNCH(domain->device, kernel, summing_range(force->sites, 4), ARG_BUFFER(sizes.partials),
           ARG_BUFFER(maxima.partials), ARG_FIELD(momenta), ARG_FIELD(force), ARG_DOUBLE(step),
           ARG_INT(force->sites));
    double sums[4];
    sums_global(&sizes, 1, sums);
    const double mean = (sums[0] + sums[1] + sums[2] + sums[3]) /
                        lattice_dimensions(&domain->lattice) / (double)domain->lattice.volume;
    usage->force_mean += (mean - usage->force_mean) / ++usage->sized_forces;
    usage->force_max = fmax(usage->force_max, sums_maximum(&maxima));
    sums_destroy(&sizes);
    sums_destroy(&maxima);
    return isfinite(mean) ||
           FAIL(error, STATUS_NUMERICAL, "the force is not finite; take smaller steps");
}
