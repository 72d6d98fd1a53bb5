#include "bench/results.h"

#include "base/memory.h"
#include "base/text.h"

const char *const PROBLEM_NAMES[] = {"hop", "heatbath", "solve", "save", NULL};

void results_add(BenchResults *results, BenchResult result) {
    results->items = reallocate(results->items, (size_t)results->count + 1, sizeof result);
    results->items[results->count++] = result;
    char label[96];
    snprintf(label, sizeof label, "%-8s %dx%dx%dx%d, %d bit, %2d rhs",
             PROBLEM_NAMES[result.problem], result.size[0], result.size[1], result.size[2],
             result.size[3], result.bits, result.columns);
    if (result.problem == PROBLEM_HOP)
        log_line(results->log, "%s: %8.1f GFlop/s, %7.1f GB/s, %3.0f%% of the copy rate", label,
                 result.gflops, result.gbs, 100 * result.gbs / results->copy_gbs);
    else if (result.problem == PROBLEM_HEATBATH)
        log_line(results->log, "%s: %8.4f s with 4 overrelaxations, plaquette %.6f", label,
                 result.seconds, result.plaquette);
    else if (result.problem == PROBLEM_SAVE)
        log_line(results->log, "%s: %8.4f s, %.3f GB/s, %.0f%% of a plain write with sync", label,
                 result.seconds, result.gbs, 100 * result.gbs / result.plain_gbs);
    else
        log_line(results->log, "%s: %8.4f s, %.0f %s iterations, residual %.1e, %.2f GB", label,
                 result.seconds, result.iterations, result.method, result.residual,
                 1e-9 * (double)result.device_bytes);
}

static void print_result(const BenchResult *result, FILE *stream) {
    fprintf(stream, "{\"name\": \"%s\", \"size\": [%d, %d, %d, %d], \"bits\": %d, \"rhs\": %d, ",
            PROBLEM_NAMES[result->problem], result->size[0], result->size[1], result->size[2],
            result->size[3], result->bits, result->columns);
    if (result->problem == PROBLEM_HOP)
        fprintf(stream, "\"gflops\": %.6g, \"gbs\": %.6g}", result->gflops, result->gbs);
    else if (result->problem == PROBLEM_HEATBATH)
        fprintf(stream, "\"seconds\": %.6g, \"plaquette\": %.6g}", result->seconds,
                result->plaquette);
    else if (result->problem == PROBLEM_SAVE)
        fprintf(stream, "\"seconds\": %.6g, \"gbs\": %.6g, \"plain_gbs\": %.6g}", result->seconds,
                result->gbs, result->plain_gbs);
    else
        fprintf(stream,
                "\"seconds\": %.6g, \"method\": \"%s\", \"kappa\": %.15g, \"iterations\": %.6g, "
                "\"true_residual\": %.6g, \"plaquette\": %.6g, \"device_bytes\": %zu}",
                result->seconds, result->method, result->kappa, result->iterations,
                result->residual, result->plaquette, result->device_bytes);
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
