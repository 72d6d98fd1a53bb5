#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "bench/problems.h"
#include "bench/timing.h"
#include "cli/command.h"
#include "comm/echo.h"
#include "device/relay.h"
#include "links/recipe.h"

typedef struct {
    LatticeSettings lattice;
    DeviceSettings device;
    MultigridSettings multigrid;
    int only, thermalise, trajectories;
    Rows rows;
    double kappa;
    bool echo;
    const char *directory;
} BenchSettings;

static const Key KEYS[] = {
    {KEY(BenchSettings, only, KEY_CHOICE), .choices = PROBLEM_NAMES, .optional = true,
     .help = "one problem in place of the first three"},
    {NAMED_KEY("bits", BenchSettings, rows.bits, KEY_INT), .min = 16, .max = 64, .optional = true,
     .help = "only the hops and solves in 64, 32 or 16 bit"},
    {NAMED_KEY("rhs", BenchSettings, rows.columns, KEY_INT), .min = 1, .max = 12, .optional = true,
     .help = "only those of 1 or 12 columns, or 3 if staggered"},
    {NAMED_KEY("method", BenchSettings, rows.method, KEY_CHOICE), .choices = SOLVER_METHODS,
     .optional = true, .help = "only the solves by one method"},
    {KEY(BenchSettings, directory, KEY_TEXT), .is_path = true, .fallback = "\".\"",
     .help = "where the save writes"},
    {KEY(BenchSettings, thermalise, KEY_INT), .min = 2, .max = 1e6, .optional = true,
     .help = "sweeps before a solve, or trajectories before those that are timed"},
    {KEY(BenchSettings, trajectories, KEY_INT), .min = 1, .max = 1e6, .optional = true,
     .help = "how many are timed; 20 if absent, and 8 at the physical mass"},
    {KEY(BenchSettings, kappa, KEY_REAL), .positive = true, .max = 1, .fallback = "0.155",
     .help = "the hopping parameter of the solve"},
    {KEY(BenchSettings, echo, KEY_BOOL), .fallback = "false",
     .help = "whether rank 0 works alone and rank 1 sends its messages back, as in mpi-halo"},
    {KEY(BenchSettings, multigrid, KEY_GROUP), .members = MULTIGRID_KEYS},
    {KEY(BenchSettings, lattice, KEY_GROUP), .members = LATTICE_KEYS_SIZE_OPTIONAL},
    {KEY(BenchSettings, device, KEY_GROUP), .members = DEVICE_KEYS},
    {0},
};

typedef struct {
    Invocation *invocation;
    BenchSettings settings;
    Device *device;
    BenchResults results;
    bool on_gpu;
} Bench;

static bool is_wanted(const Bench *bench, Problem problem) {
    const int only = bench->settings.only;
    return only < 0 || only == (int)problem ||
           (only == PROBLEM_HALO && problem != PROBLEM_HEATBATH) ||
           (only == PROBLEM_LANES && problem == PROBLEM_HOP) ||
           (only >= PROBLEM_VOLUMES && problem == PROBLEM_SOLVE);
}

static int thermalise_or(const Bench *bench, int on_gpu) {
    return bench->settings.thermalise ? bench->settings.thermalise : bench->on_gpu ? on_gpu : 20;
}

static bool run_fastest_methods(Bench *bench, Gauge *gauge, double kappa, Error *error) {
    const BenchSettings *settings = &bench->settings;
    bool ok = true;
    for (int i = 0; ok && i < 2; i++) {
        const Rows rows = {16, 12, i ? METHOD_MULTIGRID : METHOD_BICGSTAB};
        if (settings->rows.method < 0 || settings->rows.method == rows.method)
            ok = bench_solve(gauge, kappa, rows, &settings->multigrid, &bench->results, error);
    }
    return ok;
}

static bool run_masses(Bench *bench, Gauge *gauge, Error *error) {
    static const double KAPPAS[] = {0.15, 0.153, 0.155, 0.156, 0.1565};
    bool ok = true;
    for (int i = 0; ok && i < COUNT_OF(KAPPAS); i++)
        ok = run_fastest_methods(bench, gauge, KAPPAS[i], error);
    return ok;
}

// The same links on lattices that are split, with halos as between hosts and as within one.
static bool run_mpi_halo(Bench *bench, Gauge *whole, Error *error) {
    static const char *const VARIANTS[2][2] = {
        {"split in t, by messages", "split in t, by shared memory"},
        {"split in z and t, by messages", "split in z and t, by shared memory"}};
    const BenchSettings *settings = &bench->settings;
    bench->results.is_of_mpi = true;
    bool ok = run_fastest_methods(bench, whole, settings->kappa, error);
    Lattice lattice = whole->domain->lattice;
    for (int i = 0; ok && i < 2; i++) {
        lattice.split[3 - i] = true;
        Domain *domain = domain_create(bench->device, &lattice);
        Gauge *gauge = gauge_create(domain, 3);
        buffer_copy(gauge->links.buffer, whole->links.buffer);
        gauge_changed(gauge);
        for (int shares = 0; ok && shares <= settings->device.shared_memory; shares++) {
            device_set_shared_memory(bench->device, shares);
            bench->results.variant = VARIANTS[i][shares];
            ok = run_fastest_methods(bench, gauge, settings->kappa, error);
        }
        gauge_destroy(gauge);
        domain_destroy(domain);
    }
    return ok;
}

static bool run_quenched(Bench *bench, Domain *domain, Error *error) {
    BenchResults *results = &bench->results;
    Gauge *gauge = gauge_create(domain, 3);
    const BenchResult sweep = bench_heatbath(gauge, &(GaugeSettings){.beta = 6.0, .cG = 1},
                                             thermalise_or(bench, 200), results->log);
    if (is_wanted(bench, PROBLEM_HEATBATH))
        results_add(results, domain, sweep);
    const BenchSettings *settings = &bench->settings;
    bool ok = true;
    if (settings->only == PROBLEM_MASSES)
        ok = run_masses(bench, gauge, error);
    else if (settings->only == PROBLEM_DOMAIN_WALL_SOLVE)
        ok = bench_domain_wall_solve(gauge, settings->rows, results, error);
    else if (settings->only == PROBLEM_MPI_HALO)
        ok = run_mpi_halo(bench, gauge, error);
    else if (is_wanted(bench, PROBLEM_SOLVE))
        ok = bench_solve(gauge, settings->kappa, settings->rows, &settings->multigrid, results,
                         error);
    gauge_destroy(gauge);
    return ok;
}

static bool run_trajectories(Bench *bench, Domain *domain, Error *error) {
    const BenchSettings *settings = &bench->settings;
    const bool is_physical = settings->only == PROBLEM_PHYSICAL_TRAJECTORY;
    const int timed = settings->trajectories ? settings->trajectories : is_physical ? 8 : 20;
    return bench_trajectory(domain, (Problem)settings->only,
                            thermalise_or(bench, is_physical ? 16 : 40), timed, &bench->results,
                            error);
}

static bool run_domain(Bench *bench, Domain *domain, Error *error) {
    const BenchSettings *settings = &bench->settings;
    if (settings->only == PROBLEM_SAVE)
        return bench_save(domain, settings->directory, &bench->results, error);
    if (problem_is_trajectory(settings->only))
        return run_trajectories(bench, domain, error);
    if (settings->only == PROBLEM_DOMAIN_WALL_SOLVE)
        return run_quenched(bench, domain, error);
    if (settings->only == PROBLEM_DOMAIN_WALL_HOP)
        bench_domain_wall_hop(domain, settings->rows, &bench->results);
    if (settings->only == PROBLEM_STAGGERED_HOP)
        bench_staggered_hop(domain, settings->rows, &bench->results);
    if (settings->only == PROBLEM_DOUBLET_HOP)
        bench_doublet_hop(domain, settings->rows, &bench->results);
    if (settings->only == PROBLEM_GAUGE_FORCE || settings->only == PROBLEM_GAUGE_ACTION)
        bench_paths(domain, (Problem)settings->only, &bench->results);
    if (is_wanted(bench, PROBLEM_HOP))
        bench_hop(domain, settings->rows, &bench->results);
    return !(is_wanted(bench, PROBLEM_HEATBATH) || is_wanted(bench, PROBLEM_SOLVE)) ||
           run_quenched(bench, domain, error);
}

static bool run_lattice(Bench *bench, const LatticeSettings *settings, Error *error) {
    Lattice lattice;
    if (!invocation_plan(bench->invocation, settings, &lattice, error))
        return false;
    invocation_log_lattice(bench->invocation, &lattice);
    Domain *domain = domain_create(bench->device, &lattice);
    const bool ok = run_domain(bench, domain, error);
    domain_destroy(domain);
    device_trim(bench->device);
    return ok;
}

// The plain form of a problem, and then any variants that it compares with that.
static bool run_variants(Bench *bench, const int size[4], Error *error) {
    static const char *const EXCHANGES[] = {"exchanging in t", "exchanging in z and t"};
    LatticeSettings lattice = bench->settings.lattice;
    memcpy(lattice.size, size, sizeof lattice.size);
    const int only = bench->settings.only;
    if (only == PROBLEM_LANES)
        device_set_lanes(bench->device, false);
    bool ok = run_lattice(bench, &lattice, error);
    for (int i = 0; ok && only == PROBLEM_HALO && i < COUNT_OF(EXCHANGES); i++) {
        lattice.self_exchange[3 - i] = 1;
        bench->results.variant = EXCHANGES[i];
        ok = run_lattice(bench, &lattice, error);
    }
    if (ok && only == PROBLEM_LANES) {
        device_set_lanes(bench->device, true);
        bench->results.variant = "with lanes";
        ok = run_lattice(bench, &lattice, error);
    }
    return ok;
}

// Spatial and temporal extents, ending in zeros.
static const int *default_extents(const Bench *bench) {
    static const int SMALL[] = {8, 8, 0}, FOR_LANES[] = {16, 16, 0}, FOR_HMC[] = {24, 32, 0},
                     PHYSICAL[] = {24, 48, 0}, SMEARED[] = {16, 48, 0}, LARGE[] = {32, 64, 0},
                     HYPERCUBES[] = {32, 32, 48, 48, 0}, USUAL[] = {32, 64, 16, 32, 0},
                     RISING[] = {16, 32, 24, 48, 32, 64, 48, 96, 0};
    const int only = bench->settings.only;
    if (only == PROBLEM_LANES || only == PROBLEM_SMALL_TRAJECTORY || !bench->on_gpu)
        return only == PROBLEM_LANES ? FOR_LANES : SMALL;
    if (only == PROBLEM_STOUT_TRAJECTORY || only == PROBLEM_HISQ_TRAJECTORY)
        return SMEARED;
    if (problem_is_trajectory(only))
        return only == PROBLEM_PHYSICAL_TRAJECTORY ? PHYSICAL : FOR_HMC;
    if (only == PROBLEM_STAGGERED_HOP)
        return HYPERCUBES;
    if (only == PROBLEM_HALO || only == PROBLEM_MPI_HALO || only == PROBLEM_MASSES ||
        (only >= PROBLEM_DOUBLET_HOP && only <= PROBLEM_DOMAIN_WALL_SOLVE))
        return LARGE;
    return only == PROBLEM_VOLUMES ? RISING : USUAL;
}

static bool run_lattices(Bench *bench, Error *error) {
    if (bench->settings.lattice.size[0])
        return run_variants(bench, bench->settings.lattice.size, error);
    bool ok = true;
    for (const int *n = default_extents(bench); ok && *n; n += 2)
        ok = run_variants(bench, (int[]){n[0], n[0], n[0], n[1]}, error);
    return ok;
}

static bool read_settings(BenchSettings *settings, Input *input, Error *error) {
    if (!input_read(input, KEYS, settings, error))
        return false;
    Rows *rows = &settings->rows;
    if (rows->bits & (rows->bits - 1))
        return REFUSE(input, "bits", error, "must be 64, 32 or 16");
    const bool of_staggered = settings->only == PROBLEM_STAGGERED_HOP;
    const int all_columns = of_staggered ? 3 : 12;
    if (rows->columns > 1 && rows->columns != all_columns)
        return REFUSE(input, "rhs", error, "must be 1 or %d", all_columns);
    if (rows->columns > 1 && settings->only == PROBLEM_DOMAIN_WALL_SOLVE)
        return REFUSE(input, "rhs", error, "must be 1, since such columns are solved one by one");
    settings->lattice.reach = of_staggered || settings->only == PROBLEM_HISQ_TRAJECTORY
                                  ? quark_reach(&(QuarkSettings){.links = {LINKS_HISQ}})
                                  : 0;
    const bool is_of_the_default =
        settings->only == PROBLEM_HALO || settings->only == PROBLEM_VOLUMES;
    if (rows->method == METHOD_AUTO || (is_of_the_default && rows->method < 0))
        rows->method = METHOD_BICGSTAB;
    if (!rows->columns)
        rows->columns = settings->only == PROBLEM_VOLUMES ? 12 : settings->only == PROBLEM_LANES;
    return true;
}

static bool run_on_device(Bench *bench, Error *error) {
    Invocation *invocation = bench->invocation;
    Log *log = &invocation->log;
    FILE *json = invocation->arguments.json ? log->stream : NULL;
    if (json)
        log->stream = stderr;
    bench->device = invocation_open_device(invocation, &bench->settings.device, error);
    if (!bench->device)
        return false;
    bench->on_gpu = device_info(bench->device)->is_gpu;
    bench->results = (BenchResults){device_info(bench->device)->name, comm_size(invocation->comm),
                                    time_copy(bench->device), .log = log};
    log_line(log, "copy: %.1f GB/s, read plus written", bench->results.copy_gbs);
    const bool ok = run_lattices(bench, error);
    if (ok && json)
        results_print_json(&bench->results, json);
    free(bench->results.items);
    invocation_close_device(invocation, bench->device);
    return ok;
}

static bool run_with_echo(Bench *bench, Error *error) {
    Invocation *invocation = bench->invocation;
    const Comm *comm = invocation->comm;
    if (comm_size(comm) > 2)
        return REFUSE(invocation->input, bench->settings.echo ? "echo" : "only", error,
                      "needs two ranks: one with the device, and one that sends messages back");
    if (comm_size(comm) == 1)
        log_notice(&invocation->log, "with one rank, no message leaves the process; start two");
    Comm *lone = echo_begin(comm);
    invocation->comm = lone;
    const bool ok = !lone || run_on_device(bench, error);
    invocation->comm = comm;
    echo_end(lone);
    return comm_agree(comm, ok, error);
}

static bool run(Invocation *invocation, Error *error) {
    Bench bench = {invocation};
    if (!read_settings(&bench.settings, invocation->input, error))
        return false;
    if (dimensions_of(bench.settings.lattice.size) < 4)
        return REFUSE(invocation->input, "lattice.size", error,
                      "the benchmarks need four dimensions");
    const bool has_echo = bench.settings.echo || bench.settings.only == PROBLEM_MPI_HALO;
    return (has_echo ? run_with_echo : run_on_device)(&bench, error);
}

const Command BENCH_COMMAND = {
    .name = "bench",
    .summary = "Time the hopping matrix, solvers, trajectories and more, beside the copy rate",
    .takes = TAKES_SET | TAKES_JSON | TAKES_PROFILE,
    .keys = KEYS,
    .run = run,
};
