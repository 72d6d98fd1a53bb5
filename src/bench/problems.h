// The benchmark problems of docs/performance.md. All are collective, and add to the results.
#pragma once

#include "bench/results.h"
#include "fermion/quark.h"
#include "gauge/action.h"
#include "multigrid/settings.h"
#include "solver/solver.h"

// Which rows of a problem are wanted. A zero, or a method of -1, means all.
typedef struct {
    int bits, columns, method;
} Rows;

static inline bool rows_include(Rows rows, int bits, int columns) {
    return (!rows.bits || rows.bits == bits) && (!rows.columns || rows.columns == columns);
}

// One even/odd hop on random links, in each precision, on 1 and 12 columns.
void bench_hop(Domain *domain, Rows rows, BenchResults *results);

// The same for both flavours of a doublet.
void bench_doublet_hop(Domain *domain, Rows rows, BenchResults *results);

// The same for the slices of a domain-wall quark, after the Wilson hop on as many columns.
extern const QuarkSettings BENCH_MOEBIUS_QUARK;
void bench_domain_wall_hop(Domain *domain, Rows rows, BenchResults *results);

// The same for staggered quarks, on 1 and 3 columns, with plain and with HISQ links.
void bench_staggered_hop(Domain *domain, Rows rows, BenchResults *results);

// The Symanzik force or action, by its own kernels and then as paths.
void bench_paths(Domain *domain, Problem problem, BenchResults *results);

// Thermalises quenched links by this many sweeps, each of a heatbath and four overrelaxations, and
// gives the time of one, without adding it.
BenchResult bench_heatbath(Gauge *gauge, const GaugeSettings *action, int sweeps, Log *log);

// Saves a configuration in a directory, in turns with a plain write and sync of as many bytes by
// one rank. Leaves no file behind.
bool bench_save(Domain *domain, const char *directory, BenchResults *results, Error *error);

// Point-source solves by each Krylov method: of one column in each precision, and of 12 in the
// default. Then 1 and 12 by multigrid, if the lattice can be blocked. MR must be asked for.
bool bench_solve(Gauge *gauge, double kappa, Rows rows, const MultigridSettings *multigrid,
                 BenchResults *results, Error *error);

// The same for a column of a Moebius domain-wall quark, in each precision.
bool bench_domain_wall_solve(Gauge *gauge, Rows rows, BenchResults *results, Error *error);

// Two-flavour trajectories of one of the four such problems, after so many that thermalise.
bool bench_trajectory(Domain *domain, Problem problem, int thermalising, int timed,
                      BenchResults *results, Error *error);
