// What `lqcd bench` measured, and how it is shown.
#pragma once

#include "base/log.h"
#include "field/domain.h"

// Those from PROBLEM_HALO on are sets of the others.
typedef enum {
    PROBLEM_HOP,
    PROBLEM_HEATBATH,
    PROBLEM_SOLVE,
    PROBLEM_SAVE,
    PROBLEM_STAGGERED_HOP,
    PROBLEM_DOUBLET_HOP,
    PROBLEM_DOMAIN_WALL_HOP,
    PROBLEM_DOMAIN_WALL_SOLVE,
    PROBLEM_GAUGE_FORCE,
    PROBLEM_GAUGE_ACTION,
    PROBLEM_TRAJECTORY,
    PROBLEM_SMALL_TRAJECTORY,
    PROBLEM_PHYSICAL_TRAJECTORY,
    PROBLEM_STOUT_TRAJECTORY,
    PROBLEM_HISQ_TRAJECTORY,
    PROBLEM_CLOVER_TRAJECTORY,
    PROBLEM_HALO,
    PROBLEM_LANES,
    PROBLEM_VOLUMES,
    PROBLEM_MASSES,
    PROBLEM_MPI_HALO,
} Problem;

extern const char *const PROBLEM_NAMES[];

static inline bool problem_is_trajectory(int problem) {
    return problem >= PROBLEM_TRAJECTORY && problem <= PROBLEM_CLOVER_TRAJECTORY;
}

// What a problem does not measure is zero.
typedef struct {
    Problem problem;
    int size[4], bits, columns, batch, slices;
    const char *variant, *method;
    double gflops, gbs; // `gbs` counts the least traffic
    double plain_gbs;   // beside the `gbs` of a save
    double kappa, plaquette, iterations, residual, acceptance;
    double seconds, solver_seconds; // for each sweep, trajectory, save, or column of a solve
    double link_seconds;            // of a trajectory, on smeared links and their chain rule
    double setup_seconds;           // of a multigrid
    double reversibility;           // |dH| there and back
    size_t device_bytes;
    Traffic traffic;       // of rank 0, in what `seconds` stands for
    double relative_speed; // of a variant, over that of the same row without one
} BenchResult;

typedef struct {
    const char *device;
    int ranks;
    double copy_gbs;     // of all ranks together, as are the rates above
    const char *variant; // if set, that of the results to come
    bool is_of_mpi;      // their variants are of the problem mpi-halo
    BenchResult *items;
    int count;
    Log *log;
} BenchResults;

// Adds a multiple of the traffic so far. Once before and once after some work, it gives that
// work's.
void result_add_traffic(BenchResult *result, const Comm *comm, double weight);

// Keeps a result with the domain's extents, and logs it.
void results_add(BenchResults *results, const Domain *domain, BenchResult result);

void results_print_json(const BenchResults *results, FILE *stream);
