#include "gauge/heatbath.h"

#include "base/clock.h"
#include "base/progress.h"
#include "bench/problems.h"

enum { OVERRELAXATIONS = 4 };

BenchResult bench_heatbath(Gauge *gauge, const GaugeSettings *action, int sweeps, Log *log) {
    Heatbath *heatbath = heatbath_create(gauge, action);
    Progress progress = progress_begin(log, "sweeps", 0, sweeps);
    BenchResult result = {PROBLEM_HEATBATH, .bits = 64, .columns = 1};
    gauge_set_unit(gauge);
    for (int i = 0; i < sweeps; i++) {
        const double started = clock_seconds();
        heatbath_sweep(heatbath, (RandomStream){.trajectory = (Word)i}, OVERRELAXATIONS);
        device_finish(gauge->domain->device);
        result.seconds +=
            i ? (clock_seconds() - started) / (sweeps - 1) : 0; // the first builds kernels
        progress_advance(&progress, 1);
    }
    heatbath_destroy(heatbath);
    result.plaquette = gauge_loops(gauge).plaquette;
    return result;
}
