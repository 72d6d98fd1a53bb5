#include "hmc/term.h"

#include "base/clock.h"

double usage_begin_solve(const Dirac *dirac, int bits) {
    dirac_prepare(dirac, 64);
    dirac_prepare(dirac, bits);
    device_finish(dirac_gauge(dirac)->domain->device);
    return clock_seconds();
}

void usage_add_solve(TermUsage *usage, const SolveReport *report, double cost, double started) {
    usage->cost += cost;
    usage->iterations += report->iterations[0];
    usage->restarts += report->restarts;
    usage->fallbacks += report->fallbacks;
    usage->multigrid_solves += report->multigrid_solves;
    usage->improvements += report->improvements;
    usage->retreats += report->retreats;
    usage->solver_seconds += clock_seconds() - started;
}
