// The benchmark problems of docs/performance.md. Both are collective.
#pragma once

#include "bench/results.h"
#include "field/domain.h"

// One even/odd hop on random links, in each precision, on 1 and 12 columns.
void bench_hop(Domain *domain, BenchResults *results);

// A point-source solve by each method and precision, on quenched links at beta = 6.0 that have had
// this many trajectories.
bool bench_solve(Domain *domain, int trajectories, double kappa, BenchResults *results,
                 Error *error);
