#include <math.h>
#include <string.h>

#include "bench/problems.h"
#include "run/chain.h"
#include "run/forecast.h"

// The extents are the domain's.
#define LATTICE "lattice = { size = [2, 2, 2, 2]; };"
#define LOOSE_FORCES "solver = { force_tolerance = 1e-6; };"
#define LEVELS_FOR(length, levels) \
    "hmc = { trajectories = 1; seed = 1; length = " #length "; levels = (" levels "); };"
#define LEVELS(levels) LEVELS_FOR(1.0, levels)
#define LEVEL_OF(scheme, steps, terms) \
    "{ integrator = \"" scheme "\"; steps = " #steps "; terms = [" terms "]; }"
#define LEVEL(steps, terms) LEVEL_OF("force-gradient", steps, terms)
#define OMF2_LEVEL(steps, terms) LEVEL_OF("omf2", steps, terms)
#define LIGHT(number) "\"light." #number "\""
#define GAUGE_LEVEL LEVEL(1, "\"gauge\"")
#define ETMC(quark)                                   \
    "gauge = { action = \"iwasaki\"; beta = 2.10; };" \
    "quarks = ( { kappa = 0.13729; csw = 1.57551; " quark " } );"
#define HISQ(name, rest) \
    "{ name = \"" #name "\"; action = \"staggered\"; links = \"hisq\"; " rest " }"

// A run starts from quenched links of a similar lattice spacing.
typedef struct {
    Problem problem, shown_as;
    const char *variant, *input;
    double quenched_beta, sweeps; // for each trajectory that thermalises
    const char *first_input;      // if set, those trajectories have this one
} Run;

// clang-format off
static const Run RUNS[] = {
    {PROBLEM_TRAJECTORY, PROBLEM_TRAJECTORY, "wilson",
     LATTICE LOOSE_FORCES "gauge = { beta = 5.6; };"
     "quarks = ( { kappa = 0.1575; hasenbusch = [0.05, 0.3]; } );"
     LEVELS(LEVEL(4, LIGHT(0) "," LIGHT(1)) "," LEVEL(1, LIGHT(2)) "," GAUGE_LEVEL),
     5.85, 5},
    {PROBLEM_CLOVER_TRAJECTORY, PROBLEM_TRAJECTORY, "symanzik, clover",
     LATTICE LOOSE_FORCES "gauge = { action = \"symanzik\"; beta = 3.75; };"
     "quarks = ( { kappa = 0.1352; csw = 1.8; hasenbusch = [0.05, 0.3]; } );"
     LEVELS(LEVEL(6, LIGHT(0) "," LIGHT(1)) "," LEVEL(1, LIGHT(2) "," LIGHT(3)) "," GAUGE_LEVEL),
     3.95, 5},
    {PROBLEM_SMALL_TRAJECTORY, PROBLEM_SMALL_TRAJECTORY, NULL,
     LATTICE "gauge = { beta = 5.6; }; quarks = ( { kappa = 0.155; } );"
     "hmc = { trajectories = 1; seed = 1; steps = 12; };",
     5.85, 5},
    {PROBLEM_PHYSICAL_TRAJECTORY, PROBLEM_PHYSICAL_TRAJECTORY, NULL,
     LATTICE ETMC("mu = 0.0009; hasenbusch = [0.005, 0.04, 0.3];")
     "solver = { force_tolerance = 3e-8; };"
     LEVELS(LEVEL(7, LIGHT(0) "," LIGHT(1) "," LIGHT(2)) "," LEVEL(1, LIGHT(3) "," LIGHT(4)) ","
            GAUGE_LEVEL),
     2.55, 3.75,
     LATTICE LOOSE_FORCES ETMC("mu = 0.02; hasenbusch = [0.3];")
     LEVELS(LEVEL(4, LIGHT(0)) "," LEVEL(1, LIGHT(1) "," LIGHT(2)) "," GAUGE_LEVEL)},
    {PROBLEM_STOUT_TRAJECTORY, PROBLEM_STOUT_TRAJECTORY, NULL,
     LATTICE "gauge = { action = \"tadpole-symanzik\"; beta = 6.1; u0 = 0.832605301399891; };"
     "quarks = ( { flavours = 3; mass = -0.2450; csw = 1.24930970916466; hasenbusch = [0.4];"
     "             stout = { rho = 0.125; steps = 1; }; } );"
     "solver = { force_tolerance = 1e-7; rational_error = 1e-4; weigh_poles = true; };"
     LEVELS_FOR(1.414, LEVEL(6, LIGHT(0) "," LIGHT(2)) "," LEVEL(1, LIGHT(1) "," LIGHT(3)) ","
                       GAUGE_LEVEL),
     7.2, 5},
    {PROBLEM_HISQ_TRAJECTORY, PROBLEM_HISQ_TRAJECTORY, NULL,
     LATTICE "gauge = { action = \"one-loop-symanzik\"; beta = 5.80; u0 = 0.8553; };"
     "quarks = (" HISQ(light, "mass = 0.013; hasenbusch = [0.2];") ","
                  HISQ(strange, "flavours = 1; mass = 0.065; hasenbusch = [0.2];") ","
                  HISQ(charm, "flavours = 1; mass = 0.838; naik_epsilon = -0.3582;") ");"
     "solver = { force_tolerance = 1e-7; rational_error = 1e-5; };"
     LEVELS_FOR(1.414, OMF2_LEVEL(8, LIGHT(0) ", \"strange.0\"") ","
                       OMF2_LEVEL(2, LIGHT(1) ", \"strange.1\", \"charm.0\"") "," GAUGE_LEVEL),
     7.6, 2},
};
// clang-format on

typedef struct {
    Input *input;
    RunSettings settings;
    Chain chain;
} Stage;

static bool stage_create(Stage *stage, Domain *domain, const char *text, Error *error) {
    *stage = (Stage){input_parse("the benchmark", text, strlen(text), error)};
    if (!stage->input || !run_settings_read(&stage->settings, ALGORITHM_HMC, stage->input, error))
        return false;
    forecast_multigrid(domain->device, &domain->lattice, &stage->settings);
    work_build_kernels(domain->device, &domain->lattice, forecast_work(&stage->settings));
    stage->chain = chain_create(domain, &stage->settings);
    return true;
}

static void stage_destroy(Stage *stage) {
    chain_destroy(&stage->chain);
    input_destroy(stage->input);
    *stage = (Stage){0};
}

static void add_to_means(BenchResult *result, const Chain *chain, const Trajectory *trajectory,
                         double weight) {
    result->seconds += weight * trajectory->seconds;
    result->link_seconds += weight * trajectory->link_seconds;
    result->plaquette += weight * trajectory->loops.plaquette;
    result->acceptance += weight * fmin(1, exp(-trajectory->dH));
    for (int i = 0; i < chain->action.term_count; i++) {
        const TermUsage *usage = &chain->action.terms[i]->usage;
        result->iterations += weight * (double)usage->iterations;
        result->solver_seconds += weight * usage->solver_seconds;
    }
}

// They are timed if there is a result.
static bool take_steps(Chain *chain, int count, BenchResult *result, Trajectory *last, Log *log,
                       Error *error) {
    for (int i = 0; i < count; i++) {
        if (!chain_step(chain, last, log, error))
            return false;
        log_line(log, "trajectory %d: plaquette %.6f, dH %.3f, %.3f s", (int)chain->done,
                 last->loops.plaquette, last->dH, last->seconds);
        if (result)
            add_to_means(result, chain, last, 1.0 / count);
    }
    return true;
}

static bool thermalise(Stage *stage, const Run *run, int count, Log *log, Error *error) {
    GaugeSettings quenched = stage->settings.action.gauge;
    quenched.beta = run->quenched_beta;
    bench_heatbath(stage->chain.gauge, &quenched, (int)(run->sweeps * count), log);
    stage->settings.chain.thermalise = count;
    return chain_prepare(&stage->chain, log, error) &&
           take_steps(&stage->chain, count, NULL, &(Trajectory){0}, log, error);
}

// Goes on from the links of the first stage, with a trajectory that is integrated there and back.
static bool take_over(Stage *stage, Stage *first, BenchResult *result, Log *log, Error *error) {
    Chain *chain = &stage->chain;
    gauge_set_copy(chain->gauge, &first->chain.gauge->links);
    chain->done = first->chain.done;
    stage_destroy(first);
    device_trim(chain->gauge->domain->device);
    Trajectory checked = {0};
    stage->settings.chain.reversibility_every = 1;
    const bool ok =
        chain_prepare(chain, log, error) && take_steps(chain, 1, NULL, &checked, log, error);
    stage->settings.chain.reversibility_every = 0;
    result->reversibility = fabs(checked.irreversibility.dH);
    return ok;
}

bool bench_trajectory(Domain *domain, Problem problem, int thermalising, int timed,
                      BenchResults *results, Error *error) {
    const Run *run = RUNS;
    while (run->problem != problem)
        run++;
    Log *log = results->log;
    BenchResult result = {run->shown_as, .bits = 16, .columns = 1, .variant = run->variant};
    Stage first = {0}, stage = {0};
    bool ok = stage_create(&stage, domain, run->input, error) &&
              (run->first_input ? stage_create(&first, domain, run->first_input, error) &&
                                      thermalise(&first, run, thermalising, log, error) &&
                                      take_over(&stage, &first, &result, log, error)
                                : thermalise(&stage, run, thermalising, log, error));
    result_add_traffic(&result, domain->comm, -1.0 / timed);
    ok = ok && take_steps(&stage.chain, timed, &result, &(Trajectory){0}, log, error);
    result_add_traffic(&result, domain->comm, 1.0 / timed);
    if (ok) {
        result.kappa = fmax(0, stage.settings.action.quarks[0].kappa); // 0 if it has none
        result.device_bytes = device_memory_use(domain->device).taken;
        results_add(results, domain, result);
    }
    stage_destroy(&first);
    stage_destroy(&stage);
    return ok;
}
