// What `lqcd bench` measured, and how it is shown.
#pragma once

#include "base/log.h"

typedef enum { PROBLEM_HOP, PROBLEM_HEATBATH, PROBLEM_SOLVE, PROBLEM_SAVE } Problem;

extern const char *const PROBLEM_NAMES[];

typedef struct {
    Problem problem;
    int size[4], bits, columns;
    double gflops, gbs; // of a hop; `gbs` counts its least traffic
    double plain_gbs;   // beside the `gbs` of a save
    const char *method; // of a solve
    double kappa, plaquette, iterations, residual;
    double seconds; // for each sweep, or each column of a solve
    size_t device_bytes;
} BenchResult;

typedef struct {
    const char *device;
    int ranks;
    double copy_gbs; // of all ranks together, as are the rates above
    BenchResult *items;
    int count;
    Log *log;
} BenchResults;

// Keeps a result, and logs it.
void results_add(BenchResults *results, BenchResult result);

void results_print_json(const BenchResults *results, FILE *stream);
