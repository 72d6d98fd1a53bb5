#include <stdlib.h>
#include <string.h>

#include "bench/problems.h"
#include "bench/timing.h"
#include "cli/command.h"

typedef struct {
    LatticeSettings lattice;
    DeviceSettings device;
    int only, thermalise;
    double kappa;
    const char *directory;
} BenchSettings;

static const Key KEYS[] = {
    {KEY(BenchSettings, only, KEY_CHOICE), .choices = PROBLEM_NAMES, .optional = true,
     .help = "one problem in place of all but the save"},
    {KEY(BenchSettings, directory, KEY_TEXT), .fallback = "\".\"", .help = "where the save writes"},
    {KEY(BenchSettings, thermalise, KEY_INT), .min = 2, .max = 1e6, .optional = true,
     .help = "heatbath sweeps before the solve; 200 on a GPU and 20 on a CPU if absent"},
    {KEY(BenchSettings, kappa, KEY_REAL), .positive = true, .max = 1, .fallback = "0.155",
     .help = "the hopping parameter of the solve"},
    {KEY(BenchSettings, lattice, KEY_GROUP), .members = LATTICE_KEYS_SIZE_OPTIONAL},
    {KEY(BenchSettings, device, KEY_GROUP), .members = DEVICE_KEYS},
    {0},
};

static bool is_wanted(const BenchSettings *settings, Problem problem) {
    return settings->only < 0 || settings->only == (int)problem;
}

static bool run_quenched(const BenchSettings *settings, Domain *domain, BenchResults *results,
                         Error *error) {
    Gauge *gauge = gauge_create(domain, 3);
    const BenchResult sweep = bench_heatbath(gauge, settings->thermalise, results->log);
    if (is_wanted(settings, PROBLEM_HEATBATH))
        results_add(results, sweep);
    const bool ok =
        !is_wanted(settings, PROBLEM_SOLVE) || bench_solve(gauge, settings->kappa, results, error);
    gauge_destroy(gauge);
    return ok;
}

static bool run_lattice(Invocation *invocation, const BenchSettings *settings, Device *device,
                        BenchResults *results, Error *error) {
    Lattice lattice;
    if (!invocation_plan(invocation, &settings->lattice, &lattice, error))
        return false;
    invocation_log_lattice(invocation, &lattice);
    Domain *domain = domain_create(device, &lattice);
    if (is_wanted(settings, PROBLEM_HOP))
        bench_hop(domain, results);
    const bool ok =
        settings->only == PROBLEM_SAVE
            ? bench_save(domain, settings->directory, results, error)
            : settings->only == PROBLEM_HOP || run_quenched(settings, domain, results, error);
    domain_destroy(domain);
    device_trim(device);
    return ok;
}

static bool run_lattices(Invocation *invocation, BenchSettings settings, Device *device,
                         BenchResults *results, Error *error) {
    static const int GPU_SIZES[][4] = {{32, 32, 32, 64}, {16, 16, 16, 32}},
                     CPU_SIZE[] = {8, 8, 8, 8};
    bool on_gpu = device_info(device)->is_gpu;
    comm_broadcast(invocation->comm, &on_gpu, sizeof on_gpu);
    if (!settings.thermalise)
        settings.thermalise = on_gpu ? 200 : 20;
    if (settings.lattice.size[0])
        return run_lattice(invocation, &settings, device, results, error);
    bool ok = true;
    for (int i = 0; ok && i < (on_gpu ? 2 : 1); i++) {
        memcpy(settings.lattice.size, on_gpu ? GPU_SIZES[i] : CPU_SIZE, sizeof CPU_SIZE);
        ok = run_lattice(invocation, &settings, device, results, error);
    }
    return ok;
}

static bool run(Invocation *invocation, Error *error) {
    BenchSettings settings = {0};
    if (!input_read(invocation->input, KEYS, &settings, error))
        return false;
    Log *log = &invocation->log;
    FILE *json = invocation->arguments.json ? log->stream : NULL;
    if (json)
        log->stream = stderr;
    Device *device = device_open(invocation->comm, &settings.device, log, error);
    if (!device)
        return false;
    BenchResults results = {device_info(device)->name, comm_size(invocation->comm),
                            time_copy(device), .log = log};
    log_line(log, "copy: %.1f GB/s, read plus written", results.copy_gbs);
    const bool ok = run_lattices(invocation, settings, device, &results, error);
    if (ok && json)
        results_print_json(&results, json);
    free(results.items);
    device_close(device);
    return ok;
}

const Command BENCH_COMMAND = {
    "bench", "Time the hopping matrix, the heatbath and the solvers beside the copy rate",
    TAKES_SET | TAKES_JSON, KEYS, run};
