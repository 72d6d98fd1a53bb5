#include "bench/results.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/report.h"
#include "base/text.h"

const char *const PROBLEM_NAMES[] = {"hop",
                                     "heatbath",
                                     "solve",
                                     "save",
                                     "staggered-hop",
                                     "doublet-hop",
                                     "domain-wall-hop",
                                     "domain-wall-solve",
                                     "gauge-force",
                                     "gauge-action",
                                     "trajectory",
                                     "small-trajectory",
                                     "physical-trajectory",
                                     "stout-trajectory",
                                     "hisq-trajectory",
                                     "clover-trajectory",
                                     "halo",
                                     "lanes",
                                     "volumes",
                                     "masses",
                                     "mpi-halo",
                                     NULL};

static double speed(const BenchResult *result) {
    return result->gflops ? result->gflops : 1 / result->seconds;
}

static double relative_speed(const BenchResults *results, const BenchResult *result) {
    for (int i = results->count - 1; results->variant && i >= 0; i--) {
        const BenchResult *plain = &results->items[i];
        if (!plain->variant && plain->problem == result->problem && plain->bits == result->bits &&
            plain->columns == result->columns && plain->method == result->method)
            return speed(result) / speed(plain);
    }
    return 0;
}

static void print_figures(FILE *stream, const BenchResult *r, double copy_gbs) {
    const double sites = (double)r->size[0] * r->size[1] * r->size[2] * r->size[3];
    if (r->gflops)
        fprintf(stream, "%8.1f GFlop/s, %7.1f GB/s, %3.0f%% of the copy rate", r->gflops, r->gbs,
                100 * r->gbs / copy_gbs);
    else
        fprintf(stream, "%8.4f s", r->seconds);
    if (r->problem == PROBLEM_HEATBATH)
        fprintf(stream, " with 4 overrelaxations, plaquette %.6f", r->plaquette);
    if (r->problem == PROBLEM_SAVE)
        fprintf(stream, ", %.3f GB/s, %.0f%% of a plain write with sync", r->gbs,
                100 * r->gbs / r->plain_gbs);
    if (r->problem == PROBLEM_SOLVE || r->problem == PROBLEM_MPI_HALO)
        fprintf(stream,
                " at kappa %g, %.0f %s iterations of %.3f ns a site, residual %.1e, %.2f GB, %d at "
                "once",
                r->kappa, r->iterations, r->method, 1e9 * r->seconds / r->iterations / sites,
                r->residual, 1e-9 * (double)r->device_bytes, r->batch);
    if (r->problem == PROBLEM_DOMAIN_WALL_SOLVE)
        fprintf(stream, " for a Moebius column, %.0f %s iterations, residual %.1e, %.2f GB",
                r->iterations, r->method, r->residual, 1e-9 * (double)r->device_bytes);
    if (r->slices)
        fprintf(stream, ", %d slices", r->slices);
    if (r->problem == PROBLEM_MPI_HALO && r->traffic.exchanges)
        fprintf(stream, ", %.0f%% of exchanges shared",
                100 * r->traffic.shared_exchanges / r->traffic.exchanges);
    if (r->setup_seconds)
        fprintf(stream, ", set up in %.2f s", r->setup_seconds);
    if (problem_is_trajectory(r->problem))
        fprintf(stream,
                ", %.0f%% outside the solvers, %.0f iterations, acceptance %.2f, plaquette %.6f",
                100 * (1 - r->solver_seconds / r->seconds), r->iterations, r->acceptance,
                r->plaquette);
    if (r->link_seconds)
        fprintf(stream, ", %.0f%% on links and their force", 100 * r->link_seconds / r->seconds);
    if (r->reversibility)
        fprintf(stream, ", reversible to a dH of %.1e, %.2f GB", r->reversibility,
                1e-9 * (double)r->device_bytes);
}

void result_add_traffic(BenchResult *result, const Comm *comm, double weight) {
    const Traffic now = comm_traffic(comm);
    Traffic *sum = &result->traffic;
    sum->sums += weight * now.sums;
    sum->exchanges += weight * now.exchanges;
    sum->shared_exchanges += weight * now.shared_exchanges;
    sum->messages += weight * now.messages;
    sum->halo_bytes += weight * now.halo_bytes;
}

void results_add(BenchResults *results, const Domain *domain, BenchResult result) {
    memcpy(result.size, domain->lattice.size, sizeof result.size);
    result.variant = result.variant ? result.variant : results->variant;
    result.relative_speed = relative_speed(results, &result);
    if (results->is_of_mpi && results->variant)
        result.problem = PROBLEM_MPI_HALO;
    results->items = reallocate(results->items, (size_t)results->count + 1, sizeof result);
    results->items[results->count++] = result;
    TextBuilder line;
    text_begin(&line);
    fprintf(line.stream, "%-8s %dx%dx%dx%d, %d bit, %2d rhs: ", PROBLEM_NAMES[result.problem],
            result.size[0], result.size[1], result.size[2], result.size[3], result.bits,
            result.columns);
    print_figures(line.stream, &result, results->copy_gbs);
    if (result.variant)
        fprintf(line.stream, "; %s", result.variant);
    if (result.relative_speed)
        fprintf(line.stream, ", %.2f times the speed", result.relative_speed);
    log_line(results->log, "%s", text_end(&line));
    free(line.bytes);
}

static void print_result(const BenchResult *r, FILE *stream) {
    const struct {
        const char *name;
        double value;
    } numbers[] = {
        {"bits", r->bits},
        {"rhs", r->columns},
        {"batch", r->batch},
        {"slices", r->slices},
        {"gflops", r->gflops},
        {"gbs", r->gbs},
        {"plain_gbs", r->plain_gbs},
        {"seconds", r->seconds},
        {"solver_seconds", r->solver_seconds},
        {"link_seconds", r->link_seconds},
        {"setup_seconds", r->setup_seconds},
        {"kappa", r->kappa},
        {"iterations", r->iterations},
        {"true_residual", r->residual},
        {"plaquette", r->plaquette},
        {"acceptance", r->acceptance},
        {"reversibility_dH", r->reversibility},
        {"device_bytes", (double)r->device_bytes},
        {"global_sums", r->traffic.sums},
        {"exchanges", r->traffic.exchanges},
        {"shared_exchanges", r->traffic.shared_exchanges},
        {"messages", r->traffic.messages},
        {"halo_bytes", r->traffic.halo_bytes},
        {r->problem == PROBLEM_MPI_HALO ? "share" : "relative_speed", r->relative_speed}};
    Report report = {stream, .json = true};
    report_text(&report, "name", PROBLEM_NAMES[r->problem]);
    report_extents(&report, "size", r->size);
    if (r->variant)
        report_text(&report, "variant", r->variant);
    if (r->method)
        report_text(&report, "method", r->method);
    for (int i = 0; i < COUNT_OF(numbers); i++)
        if (numbers[i].value != 0)
            report_number(&report, numbers[i].name, numbers[i].value, 0);
    report_end(&report);
}

void results_print_json(const BenchResults *results, FILE *stream) {
    fputs("{\"device\": ", stream);
    text_print_json(stream, results->device);
    fprintf(stream, ", \"ranks\": %d, \"copy_gbs\": %.6g, \"results\": [", results->ranks,
            results->copy_gbs);
    for (int i = 0; i < results->count; i++) {
        fputs(i ? ",\n  " : "\n  ", stream);
        print_result(&results->items[i], stream);
    }
    fputs("\n]}\n", stream);
}
