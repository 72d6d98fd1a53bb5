#include <math.h>
#include <string.h>

#include "bench/problems.h"
#include "run/chain.h"

#define COMMON "lattice = { size = [2, 2, 2, 2]; }; solver = { force_tolerance = 1e-6; };"

// The run starts from quenched links of a similar lattice spacing. Its extents are the domain's.
static const struct {
    const char *variant, *input;
    double quenched_beta;
} ACTIONS[] = {
    {"wilson",
     COMMON "gauge = { beta = 5.6; };"
            "quarks = ( { kappa = 0.1575; hasenbusch = [0.05, 0.3]; } );"
            "hmc = { trajectories = 1; seed = 1; levels = ("
            "  { integrator = \"force-gradient\"; steps = 4; terms = [\"light.0\", \"light.1\"]; },"
            "  { integrator = \"force-gradient\"; steps = 1; terms = [\"light.2\"]; },"
            "  { integrator = \"force-gradient\"; steps = 1; terms = [\"gauge\"]; } ); };",
     5.85},
    {"symanzik, clover",
     COMMON "gauge = { action = \"symanzik\"; beta = 3.75; };"
            "quarks = ( { kappa = 0.1352; csw = 1.8; hasenbusch = [0.05, 0.3]; } );"
            "hmc = { trajectories = 1; seed = 1; levels = ("
            "  { integrator = \"force-gradient\"; steps = 6; terms = [\"light.0\", \"light.1\"]; },"
            "  { integrator = \"force-gradient\"; steps = 1; terms = [\"light.2\", \"light.3\"]; },"
            "  { integrator = \"force-gradient\"; steps = 1; terms = [\"gauge\"]; } ); };",
     3.95},
};

enum { QUENCHED_SWEEPS_PER_TRAJECTORY = 5 };

static void add_to_means(BenchResult *result, const Chain *chain, const Trajectory *trajectory,
                         double weight) {
    result->seconds += weight * trajectory->seconds;
    result->plaquette += weight * trajectory->loops.plaquette;
    result->acceptance += weight * fmin(1, exp(-trajectory->dH));
    for (int i = 0; i < chain->action.term_count; i++) {
        const TermUsage *usage = &chain->action.terms[i]->usage;
        result->iterations += weight * (double)usage->iterations;
        result->solver_seconds += weight * usage->solver_seconds;
    }
}

static bool run_chain(Chain *chain, int timed, BenchResult *result, Log *log, Error *error) {
    const int thermalise = chain->settings->chain.thermalise;
    bool ok = chain_prepare(chain, log, error);
    while (ok && chain->done < thermalise + timed) {
        Trajectory trajectory;
        ok = chain_step(chain, &trajectory, log, error);
        if (ok)
            log_line(log, "trajectory %d: plaquette %.6f, dH %.3f, %.3f s", (int)chain->done,
                     trajectory.loops.plaquette, trajectory.dH, trajectory.seconds);
        if (ok && chain->done > thermalise)
            add_to_means(result, chain, &trajectory, 1.0 / timed);
    }
    return ok;
}

bool bench_trajectory(Domain *domain, bool with_clover, int thermalise, int timed,
                      BenchResults *results, Error *error) {
    const char *text = ACTIONS[with_clover].input;
    Input *input = input_parse("the benchmark", text, strlen(text), error);
    RunSettings settings;
    bool ok = input && run_settings_read(&settings, ALGORITHM_HMC, input, error);
    if (ok) {
        settings.chain.thermalise = thermalise;
        Chain chain = chain_create(domain, &settings);
        GaugeSettings quenched = settings.action.gauge;
        quenched.beta = ACTIONS[with_clover].quenched_beta;
        bench_heatbath(chain.gauge, &quenched, QUENCHED_SWEEPS_PER_TRAJECTORY * thermalise,
                       results->log);
        BenchResult result = {PROBLEM_TRAJECTORY, .bits = 16, .columns = 1,
                              .variant = ACTIONS[with_clover].variant,
                              .kappa = settings.action.quarks[0].kappa};
        ok = run_chain(&chain, timed, &result, results->log, error);
        if (ok)
            results_add(results, domain, result);
        chain_destroy(&chain);
    }
    input_destroy(input);
    return ok;
}
