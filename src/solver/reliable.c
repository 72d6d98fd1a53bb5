// The method iterates on a correction. Whenever its residual has fallen far enough, the correction
// is added to the 64-bit solution and the residual is replaced by the true one. The search
// directions survive this, so low precision costs few extra iterations.
#include "solver/reliable.h"

#include <math.h>
#include <sys/param.h>

#include "field/linear.h"
#include "solver/state.h"

// Each source is scaled to this norm, which keeps squared residuals within the range of a float.
static const double SOURCE_NORM = 0x1p20;

// In 32 bit, the fall of the residual that triggers an update.
static const double UPDATE_FALL = 1e-2;

// Restarts in a row that may fail to halve the true residual.
enum { MAX_FUTILE_RESTARTS = 3 };

// The host's view of a column. Residuals are relative.
typedef struct {
    double source_norm;
    double peak;       // of the iterated residual since the last update
    double lowest;     // of the iterated residual
    int lowest_at;     // the iteration of that
    double best;       // of the true residual
    double at_restart; // the true residual at the last restart that helped
    int futile_restarts;
    bool finished;
    Outcome outcome;
} Watch;

typedef struct {
    Attempt attempt;
    Krylov krylov;
    int columns;
    ColumnState states[MAX_COLUMNS];
    Watch watches[MAX_COLUMNS];
    PerColumn scale, unscale;
    SolveReport *report;
} Solve;

static Krylov krylov_create(Attempt attempt, const Operator *m, const Field *b) {
    Krylov krylov = {m, attempt.method->file, field_in_precision(b, attempt.bits),
                     .r = field_in_precision(b, attempt.bits)};
    for (int i = 0; i < attempt.method->vectors; i++)
        krylov.vectors[i] = field_like(&krylov.r);
    krylov.states = buffer_acquire(b->domain->device, MAX_COLUMNS * sizeof(ColumnState));
    krylov.sums = sums_create(b->domain, b->sites, b->layout.columns);
    krylov.shifts = attempt.shifts;
    return krylov;
}

static void krylov_destroy(Krylov *krylov) {
    field_destroy(&krylov->x);
    field_destroy(&krylov->r);
    for (int i = 0; i < MAX_KRYLOV_VECTORS; i++)
        field_destroy(&krylov->vectors[i]);
    buffer_release(krylov->states);
    sums_destroy(&krylov->sums);
}

static void finish_column(Solve *solve, int column, Outcome outcome) {
    solve->watches[column].finished = true;
    solve->watches[column].outcome = outcome;
    solve->states[column].status = COLUMN_CONVERGED;
}

static void begin_column(Solve *solve, int column, double source_norm) {
    // The margin saves an update that would find the true residual just above the tolerance.
    const double target = 0.98 * solve->attempt.tolerance * SOURCE_NORM;
    solve->states[column] = (ColumnState){.target2 = target * target,
                                          .status = COLUMN_FRESH,
                                          .iterations = solve->report->iterations[column]};
    solve->watches[column] =
        (Watch){source_norm, .peak = 1,       .lowest = 1,
                .best = 1,   .at_restart = 1, .lowest_at = solve->report->iterations[column]};
    const bool solvable = source_norm > 0 && isfinite(source_norm);
    solve->scale.of[column] = solvable ? SOURCE_NORM / source_norm : 0;
    solve->unscale.of[column] = solvable ? source_norm / SOURCE_NORM : 0;
    solve->report->residual.of[column] = source_norm > 0;
    if (!solvable)
        finish_column(solve, column, source_norm == 0 ? OUTCOME_CONVERGED : OUTCOME_NOT_FINITE);
}

static double iterated_residual(const Solve *solve, int column) {
    return sqrt(solve->states[column].residual2) / SOURCE_NORM;
}

static bool is_out_of_patience(const Solve *solve, int column) {
    const int patience = solve->attempt.method->patience;
    return patience &&
           solve->states[column].iterations > solve->watches[column].lowest_at + patience;
}

// Takes in a running column's latest state, and tells whether it needs its true residual.
static bool wants_update(Solve *solve, int column) {
    const ColumnState *state = &solve->states[column];
    Watch *watch = &solve->watches[column];
    const double residual = iterated_residual(solve, column);
    watch->peak = fmax(watch->peak, residual);
    if (residual < watch->lowest) {
        watch->lowest = residual;
        watch->lowest_at = state->iterations;
    }
    return state->iterations >= solve->attempt.max_iterations ||
           is_out_of_patience(solve, column) ||
           (solve->attempt.bits < 64 && residual < UPDATE_FALL * watch->peak);
}

// Looking at the states empties the queue, which matters when iterations are short. The interval
// affects rounding, so it follows from the problem alone.
static int iterations_between_looks(const Solve *solve) {
    const int64_t work = solve->krylov.r.domain->lattice.volume * solve->columns;
    int interval = (int)MAX(1, MIN(8, (1 << 21) / work));
    for (int column = 0; column < solve->columns; column++)
        if (!solve->watches[column].finished)
            interval =
                MIN(interval, solve->attempt.max_iterations - solve->states[column].iterations);
    return interval;
}

static bool must_pause(Solve *solve) {
    Error ignored;
    if (pause_allows_more(solve->krylov.r.domain->pause, &ignored))
        return false;
    for (int column = 0; column < solve->columns; column++)
        finish_column(solve, column, OUTCOME_PAUSED);
    return true;
}

static void iterate_until_update(Solve *solve) {
    Krylov *krylov = &solve->krylov;
    const size_t bytes = (size_t)solve->columns * sizeof(ColumnState);
    buffer_write(krylov->states, 0, bytes, solve->states);
    solve->attempt.method->resume(krylov);
    for (bool running = true, update = false; running && !update && !must_pause(solve);) {
        for (int i = iterations_between_looks(solve); i > 0; i--)
            solve->attempt.method->iterate(krylov);
        buffer_read(krylov->states, 0, bytes, solve->states);
        running = false;
        for (int column = 0; column < solve->columns; column++) {
            const int status = solve->states[column].status;
            running |= status <= COLUMN_ACTIVE;
            update |=
                status == COLUMN_BROKEN || (status <= COLUMN_ACTIVE && wants_update(solve, column));
        }
    }
}

// r = b - A x in 64 bit. Returns |r|^2.
static PerColumn true_residual(const Solve *solve, Field *r, const Field *x, const Field *b) {
    if (solve->attempt.method->normal) {
        Field halfway = field_like(x);
        operator_apply(solve->krylov.m, &halfway, x, ADJOINT);
        operator_apply(solve->krylov.m, r, &halfway, PLAIN);
        field_destroy(&halfway);
    } else {
        operator_apply(solve->krylov.m, r, x, PLAIN);
    }
    field_combine(r, all_columns(1), b, all_columns(-1));
    return field_norm2(r);
}

static void restart_column(Solve *solve, int column, double residual) {
    Watch *watch = &solve->watches[column];
    solve->report->restarts += solve->states[column].status == COLUMN_BROKEN;
    solve->states[column].status = COLUMN_FRESH;
    solve->krylov.shifts = NULL; // their residuals are no multiples of the new one
    if (residual < watch->at_restart / 2) {
        watch->at_restart = residual;
        watch->futile_restarts = 0;
    } else if (++watch->futile_restarts >= MAX_FUTILE_RESTARTS) {
        finish_column(solve, column, OUTCOME_STAGNATED);
    }
}

// Decides how a column goes on, given its true residual.
static void review_column(Solve *solve, int column, double residual) {
    ColumnState *state = &solve->states[column];
    Watch *watch = &solve->watches[column];
    watch->peak = residual;
    watch->best = fmin(watch->best, residual);
    solve->report->residual.of[column] = watch->best;
    solve->report->iterations[column] = state->iterations;
    if (!isfinite(residual))
        finish_column(solve, column, OUTCOME_NOT_FINITE);
    else if (residual <= solve->attempt.tolerance)
        finish_column(solve, column, OUTCOME_CONVERGED);
    else if (state->iterations >= solve->attempt.max_iterations)
        finish_column(solve, column, OUTCOME_OUT_OF_ITERATIONS);
    else if (is_out_of_patience(solve, column))
        finish_column(solve, column, OUTCOME_STAGNATED);
    else if (state->status != COLUMN_ACTIVE || residual > 2 * iterated_residual(solve, column))
        restart_column(solve, column, residual); // the directions no longer fit the residual
}

static bool all_finished(const Solve *solve) {
    for (int column = 0; column < solve->columns; column++)
        if (!solve->watches[column].finished)
            return false;
    return true;
}

// Leaves the guess's residual in r. A guess that is already good enough finishes its column.
static void begin_from_guess(Solve *solve, Field *r, const Field *x, const Field *b) {
    const PerColumn norms = true_residual(solve, r, x, b);
    for (int column = 0; column < solve->columns; column++) {
        Watch *watch = &solve->watches[column];
        if (watch->finished)
            continue;
        const double residual = sqrt(norms.of[column]) / watch->source_norm;
        watch->peak = watch->lowest = watch->best = watch->at_restart = residual;
        solve->report->residual.of[column] = residual;
        if (residual <= solve->attempt.tolerance)
            finish_column(solve, column, OUTCOME_CONVERGED);
        else if (solve->states[column].iterations >= solve->attempt.max_iterations)
            finish_column(solve, column, OUTCOME_OUT_OF_ITERATIONS);
    }
}

static void run(Solve *solve, Field *x, const Field *b) {
    Krylov *krylov = &solve->krylov;
    Field r = field_like(b);
    const bool guessed = solve->attempt.start == FROM_GUESS;
    if (guessed)
        begin_from_guess(solve, &r, x, b);
    else
        field_zero(x);
    for (const Field *residual = guessed ? &r : b; !all_finished(solve); residual = &r) {
        field_combine(&krylov->r, solve->scale, residual, all_columns(0));
        field_zero(&krylov->x);
        iterate_until_update(solve);
        field_combine(x, solve->unscale, &krylov->x, all_columns(1));
        const PerColumn norms = true_residual(solve, &r, x, b);
        for (int column = 0; column < solve->columns; column++)
            if (!solve->watches[column].finished)
                review_column(solve, column,
                              sqrt(norms.of[column]) / solve->watches[column].source_norm);
    }
    field_destroy(&r);
}

// Asks for all the memory that `run` does.
static void rehearse(Solve *solve, const Field *x, const Field *b) {
    Field r = field_like(b);
    solve->attempt.method->resume(&solve->krylov);
    solve->attempt.method->iterate(&solve->krylov);
    true_residual(solve, &r, x, b);
    field_destroy(&r);
}

Outcome reliable_solve(Attempt attempt, const Operator *m, Field *x, const Field *b,
                       SolveReport *report) {
    Solve solve = {attempt, krylov_create(attempt, m, b), b->layout.columns, .report = report};
    const PerColumn norms = field_norm2(b);
    for (int column = 0; column < solve.columns; column++)
        begin_column(&solve, column, sqrt(norms.of[column]));
    if (attempt.shifts)
        attempt.shifts->unscale = solve.unscale.of[0];
    if (device_is_rehearsing(b->domain->device))
        rehearse(&solve, x, b);
    else
        run(&solve, x, b);
    krylov_destroy(&solve.krylov);
    Outcome gravest = OUTCOME_CONVERGED;
    for (int column = 0; column < solve.columns; column++)
        gravest = MAX(gravest, solve.watches[column].outcome);
    return gravest;
}
