// Solving linear systems to a residual that is checked in double precision.
#pragma once

#include "base/log.h"
#include "config/schema.h"
#include "solver/spectrum.h"

// The Krylov solvers take the last for the first.
typedef enum { METHOD_AUTO, METHOD_CG, METHOD_BICGSTAB, METHOD_MR, METHOD_MULTIGRID } SolverMethod;
// Iterations begin in 16, 64 or 32 bit.
typedef enum { PRECISION_MIXED, PRECISION_DOUBLE, PRECISION_SINGLE } SolverPrecision;

static inline int precision_bits(SolverPrecision precision) {
    return precision == PRECISION_MIXED ? 16 : precision == PRECISION_SINGLE ? 32 : 64;
}

extern const char *const SOLVER_METHODS[], *const SOLVER_PRECISIONS[];

typedef struct {
    SolverMethod method;
    SolverPrecision precision;
    double tolerance; // on |b - A x| / |b|
    int max_iterations;
    // On |b - D x| / |x| in each time slice of a full solve; 0 for none, NaN for the default.
    double slice_tolerance;
    // If not 0, a multigrid that was not asked for takes this in place of a looser tolerance.
    double standby_tolerance;
} SolverSettings;

// With the default resolved, and infinite for none.
double solver_slice_tolerance(const SolverSettings *settings);

// The keys for propagators, and the entries that those of the HMC share with them.
extern const Key SOLVER_KEYS[];

#define METHOD_KEY                                                                              \
    KEY(SolverSettings, method, KEY_CHOICE), .choices = SOLVER_METHODS, .fallback = "\"auto\"", \
                                             .help = "the solver"
#define PRECISION_KEY                                                         \
    KEY(SolverSettings, precision, KEY_CHOICE), .choices = SOLVER_PRECISIONS, \
                                                .fallback = "\"mixed\"",      \
                                                .help = "the precision of the iterations"
#define ITERATIONS_KEY                                                                       \
    KEY(SolverSettings, max_iterations, KEY_INT), .min = 1, .max = 1e9, .fallback = "50000", \
                                                  .help = "the most iterations of one solve"
#define TOLERANCE_RULES .min = 1e-15, .max = 0.1
#define TOLERANCE_KEY KEY(SolverSettings, tolerance, KEY_REAL), TOLERANCE_RULES

// Solves add to a report that starts zeroed.
typedef struct {
    int iterations[MAX_COLUMNS];
    PerColumn residual;       // relative, of the last solve
    PerColumn slice_residual; // the largest of any time slice; only from dirac_solve
    bool *missed_slices;      // if set, dirac_solve marks the times that miss the slice tolerance
    double first_residual;    // the largest before the last solve; only from fgmres_solve
    int restarts;             // after breakdowns
    int fallbacks;            // to a more robust method or precision
    int multigrid_solves;
    int multigrid_iterations; // its share of those of the slowest column
    int improvements;         // of a multigrid's subspace
    int retreats;             // from a multigrid to a Krylov method
} SolveReport;

// Gives notice of any restarts and fallbacks in the solves that `label` names.
void solver_log_trouble(Log *log, const char *label, int restarts, int fallbacks);

// Shows that a solve lives, if the job has been silent for long.
void solver_log_progress(const Domain *domain, int iterations, double residual);

// Those of the column that took longest.
int solver_most_iterations(const SolveReport *report);

// Records the failure to converge within the settings' iterations, with the report's largest
// residual, and returns false.
bool solver_out_of_iterations(const SolverSettings *settings, const SolveReport *report,
                              Error *error);

// Collective. Solves M x = b for every column of 64-bit fields, starting from x = 0. Where the
// residual stagnates, it steps up in precision, and falls back to CG. Fails with
// STATUS_NUMERICAL and the best residual reached, or with STATUS_PAUSED.
bool solve(const Operator *m, Field *x, const Field *b, const SolverSettings *settings,
           SolveReport *report, Error *error);

typedef enum { FROM_ZERO, FROM_GUESS } Start;

// M x = b. With a y, also M^+ y = x, so that M M^+ y = b.
typedef struct {
    Field *x;
    const Field *b;
    const SolverSettings *settings;
    Start start;
    Field *y;
    Start y_start;
    const SolverSettings *y_settings; // for a multigrid, which solves for y apart; may be NULL
} LinearSystem;

// Collective. Solves it in the same way. CG iterates on y if there is one, and so ignores x's
// guess.
bool solve_system(const Operator *m, LinearSystem system, SolveReport *report, Error *error);

// m[k] m[k]^+ y[k] = b, or m[k] y[k] = b for positive operators, for one column. The matrices
// differ as the rising `shifts` do, by multiples of 1.
typedef struct {
    const Operator *m;
    const double *shifts;
    int count;
    Field *y;
    const Field *b;
    const SolverSettings *settings;
    // May be NULL. It gets the ends of the spectrum without any shift, if the solve has shown them.
    Spectrum *spectrum;
    const double *weights; // may be NULL. Those below 1 divide the tolerances of their systems
} ShiftedSystem;

// The settings of one of its systems.
SolverSettings shifted_settings(const ShiftedSystem *system, int k);

// Collective. Solves it by multi-shift CG. Several shifts iterate in at least 32 bit. Each solution
// is checked, and refined by itself if need be.
bool solve_shifted(ShiftedSystem system, SolveReport *report, Error *error);
