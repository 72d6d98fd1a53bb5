// The benchmark problems of docs/performance.md. All are collective.
#pragma once

#include "bench/results.h"
#include "gauge/gauge.h"

// One even/odd hop on random links, in each precision, on 1 and 12 columns.
void bench_hop(Domain *domain, BenchResults *results);

// Thermalises quenched links at beta = 6.0 by this many sweeps, each of a heatbath and four
// overrelaxations, and gives the time of one.
BenchResult bench_heatbath(Gauge *gauge, int sweeps, Log *log);

// Saves a configuration in a directory, in turns with a plain write and sync of as many bytes by
// one rank. Leaves no file behind.
bool bench_save(Domain *domain, const char *directory, BenchResults *results, Error *error);

// A point-source solve by each method and precision.
bool bench_solve(Gauge *gauge, double kappa, BenchResults *results, Error *error);
