// The method iterates on a correction. Whenever its residual has fallen far enough, the correction
// is added to the 64-bit solution and the residual is replaced by the true one. The search
// directions survive this, so low precision costs few extra iterations.
#include "solver/reliable.h"

#include <math.h>
#include <sys/param.h>

#include "field/linear.h"

// Each source is scaled to this norm, which keeps squared residuals within the range of a float.
static const double SOURCE_NORM = 0x1p20;

// Restarts in a row that may fail to halve the true residual, and times that a column may go on
// after its iterated residual has met the target and the true one has not.
enum { MAX_FUTILE_RESTARTS = 3, MAX_NEAR_MISSES = 2 };

enum { MAX_BETWEEN_LOOKS = 12, MAX_FORESEEN = 32, MOST_TINY_SITES = 4096 };

// Asking whether to pause costs a global sum.
enum { LOOKS_BETWEEN_PAUSES = 8 };

// CG's residual can rise by the root of its matrix's condition number, and BiCGStab's has spikes,
// but neither comes back from this height.
static const double DIVERGED = 1e8;

// Least squares never lets the residual rise. If M is singular it stays level, and M^+ r vanishes.
// Only 64 bit can show that, so a long level stretch is left to the next precision.
static const double LEVEL = 0.99, SINGULAR = 1e-12;
enum { LEAST_LEVEL_ITERATIONS = 1000 };

// The host's view of a column. Residuals are relative.
typedef struct {
    double source_norm;
    double lowest;             // of the iterated residual
    int lowest_at;             // the iteration of that
    double level;              // the iterated residual when it last fell by a hundredth
    int level_since, begun_at; // the iteration of that, and the first
    double best;               // of the true residual
    double at_restart;         // the true residual at the last restart that helped
    int futile_restarts, near_misses;
    bool finished;
    Outcome outcome;
} Watch;

typedef struct {
    Attempt attempt;
    Krylov krylov;
    int columns, looks;
    ColumnState states[MAX_COLUMNS];
    Watch watches[MAX_COLUMNS];
    PerColumn scale, unscale;
    ColumnState marks[2]; // of the first column, after the last two updates; the older comes first
    SolveReport *report;
} Solve;

static void finish_column(Solve *solve, int column, Outcome outcome) {
    solve->watches[column].finished = true;
    solve->watches[column].outcome = outcome;
    solve->states[column].status = COLUMN_CONVERGED;
}

// Then a launch takes the same time in any precision, and an update costs several iterations.
static bool is_tiny(const Field *vector) {
    return device_info(vector->domain->device)->is_gpu &&
           vector->sites * vector->layout.columns <= MOST_TINY_SITES;
}

// The bounds on the fall of the residual between two updates.
static void set_falls(ColumnState *state, const Attempt *attempt, bool is_rare) {
    // Least squares finds its residual by subtracting, which loses digits in any precision.
    const double in_64_bit = state->least_squares ? 1e-5 : 0;
    const double in_32_bit = is_rare && !state->least_squares ? 1e-4 : 1e-2;
    const double least = attempt->bits == 16 ? 0.1 : attempt->bits == 32 ? in_32_bit : in_64_bit;
    const double most = attempt->bits == 16 && !state->least_squares ? 1e-3 : least;
    state->fall2 = state->least_fall2 = least * least;
    state->most_fall2 = most * most;
}

static void begin_column(Solve *solve, int column, double source_norm) {
    const Attempt *attempt = &solve->attempt;
    // The margin saves an update that would find the true residual just above the tolerance.
    const double target = 0.98 * attempt->tolerance * SOURCE_NORM;
    const int iterations = solve->report->iterations[column];
    solve->states[column] =
        (ColumnState){.residual2 = SOURCE_NORM * SOURCE_NORM,
                      .target2 = target * target,
                      .status = COLUMN_FRESH,
                      .iterations = iterations,
                      .max_iterations = attempt->max_iterations,
                      .least_squares = attempt->method->system == SYSTEM_LEAST_SQUARES};
    set_falls(&solve->states[column], attempt, is_tiny(&solve->krylov.r));
    solve->watches[column] = (Watch){source_norm,
                                     .lowest = 1,
                                     .best = 1,
                                     .at_restart = 1,
                                     .lowest_at = iterations,
                                     .level = INFINITY,
                                     .begun_at = iterations};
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
    const ColumnState *state = &solve->states[column];
    const Watch *watch = &solve->watches[column];
    const int patience = solve->attempt.method->patience;
    if (!state->least_squares)
        return patience && state->iterations > watch->lowest_at + patience;
    if (solve->attempt.bits == 64)
        return state->status == COLUMN_ACTIVE &&
               state->rho.re < SINGULAR * SINGULAR * state->residual2;
    return state->iterations - watch->level_since >
           MAX(LEAST_LEVEL_ITERATIONS, 2 * (watch->level_since - watch->begun_at));
}

// Takes in a column's latest state, and tells whether it needs its true residual.
static bool wants_update(Solve *solve, int column) {
    const ColumnState *state = &solve->states[column];
    Watch *watch = &solve->watches[column];
    const double residual = iterated_residual(solve, column);
    if (residual < watch->lowest) {
        watch->lowest = residual;
        watch->lowest_at = state->iterations;
    }
    if (residual < LEVEL * watch->level) {
        watch->level = residual;
        watch->level_since = state->iterations;
    }
    return state->status == COLUMN_WAITING || state->status == COLUMN_BROKEN ||
           (state->status <= COLUMN_ACTIVE &&
            (residual > DIVERGED || is_out_of_patience(solve, column)));
}

// Until the first column stops for an update, at its pace since the last but one. 0 if unknown.
static int foresee_iterations(const Solve *solve) {
    const ColumnState *now = solve->states, *then = solve->marks;
    const bool is_updated = now->iterations == solve->marks[1].iterations;
    const double goal2 =
        fmax(now->target2, now->fall2 * (is_updated ? now->residual2 : now->peak2));
    const double pace =
        (now->iterations - then->iterations) / log(then->residual2 / now->residual2);
    return pace > 0 ? (int)fmax(2, fmin(MAX_FORESEEN, ceil(pace * log(now->residual2 / goal2))))
                    : 0;
}

// Looking at the states empties a GPU's queue, which matters when iterations are short. Exchanges
// empty it anyway. With several columns the interval affects rounding, so it is never tuned.
static int iterations_between_looks(const Solve *solve) {
    const Domain *domain = solve->krylov.r.domain;
    if (!device_info(domain->device)->is_gpu || !comm_is_alone(domain->comm))
        return 1;
    const int64_t work = domain->lattice.volume * solve->columns;
    const int usual = (int)MAX(1, MIN(MAX_BETWEEN_LOOKS, (1 << 22) / work));
    const int foreseen = solve->columns == 1 && usual > 2 ? foresee_iterations(solve) : 0;
    return foreseen ? foreseen : usual;
}

static bool must_pause(Solve *solve) {
    const Domain *domain = solve->krylov.r.domain;
    const bool is_due = comm_is_alone(domain->comm) || solve->looks++ % LOOKS_BETWEEN_PAUSES == 0;
    if (!is_due || pause_allows_more(domain->pause, &(Error){0}))
        return false;
    for (int column = 0; column < solve->columns; column++)
        finish_column(solve, column, OUTCOME_PAUSED);
    return true;
}

static void show_life(const Solve *solve) {
    int slowest = 0;
    for (int column = 1; column < solve->columns; column++)
        if (solve->states[column].residual2 > solve->states[slowest].residual2)
            slowest = column;
    solver_log_progress(solve->krylov.r.domain, solve->states[slowest].iterations,
                        iterated_residual(solve, slowest));
}

static void iterate_until_update(Solve *solve) {
    Krylov *krylov = &solve->krylov;
    const size_t bytes = (size_t)solve->columns * sizeof(ColumnState);
    solve->marks[0] = solve->marks[1].residual2 > 0 ? solve->marks[1] : solve->states[0];
    solve->marks[1] = solve->states[0];
    buffer_write(krylov->states, 0, bytes, solve->states);
    solve->attempt.method->resume(krylov);
    for (bool running = true, update = false; running && !update && !must_pause(solve);) {
        for (int i = iterations_between_looks(solve); i > 0; i--)
            solve->attempt.method->iterate(krylov);
        buffer_read(krylov->states, 0, bytes, solve->states);
        show_life(solve);
        running = false;
        for (int column = 0; column < solve->columns; column++) {
            running |= solve->states[column].status <= COLUMN_ACTIVE;
            update |= wants_update(solve, column);
        }
    }
}

// r = b - A x in 64 bit. Returns |r|^2.
static PerColumn true_residual(const Solve *solve, Field *r, const Field *x, const Field *b) {
    if (solve->attempt.method->system == SYSTEM_NORMAL) {
        Field halfway = field_like(x);
        operator_apply_normal(solve->krylov.m, r, &halfway, x);
        field_destroy(&halfway);
    } else {
        operator_apply(solve->krylov.m, r, x, PLAIN);
    }
    field_axpby(r, all_columns(1), b, all_columns(-1));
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

// Whether the search direction still fits the true residual.
static bool may_go_on(Solve *solve, int column, double residual) {
    const ColumnState *state = &solve->states[column];
    Watch *watch = &solve->watches[column];
    if (state->status == COLUMN_BROKEN ||
        (state->status == COLUMN_CONVERGED && watch->near_misses++ >= MAX_NEAR_MISSES))
        return false;
    return residual <= 2 * iterated_residual(solve, column) ||
           (state->least_squares && residual < watch->best / 2);
}

// Decides how a column goes on, given its true residual.
static void review_column(Solve *solve, int column, double residual) {
    ColumnState *state = &solve->states[column];
    Watch *watch = &solve->watches[column];
    const bool has_stagnated = is_out_of_patience(solve, column);
    const bool fits = may_go_on(solve, column, residual);
    state->residual2 = pow(residual * SOURCE_NORM, 2);
    watch->best = fmin(watch->best, residual);
    solve->report->residual.of[column] = watch->best;
    solve->report->iterations[column] = state->iterations;
    if (!isfinite(residual))
        finish_column(solve, column, OUTCOME_NOT_FINITE);
    else if (residual <= solve->attempt.tolerance)
        finish_column(solve, column, OUTCOME_CONVERGED);
    else if (state->iterations >= solve->attempt.max_iterations)
        finish_column(solve, column, OUTCOME_OUT_OF_ITERATIONS);
    else if (residual > DIVERGED)
        finish_column(solve, column, OUTCOME_DIVERGED);
    else if (has_stagnated)
        finish_column(solve, column, OUTCOME_STAGNATED);
    else if (!fits)
        restart_column(solve, column, residual);
    else if (state->status != COLUMN_FRESH)
        state->status = COLUMN_ACTIVE;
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
        solve->states[column].residual2 = pow(residual * SOURCE_NORM, 2);
        watch->lowest = watch->best = watch->at_restart = residual;
        solve->report->residual.of[column] = residual;
        if (residual <= solve->attempt.tolerance)
            finish_column(solve, column, OUTCOME_CONVERGED);
        else if (solve->states[column].iterations >= solve->attempt.max_iterations)
            finish_column(solve, column, OUTCOME_OUT_OF_ITERATIONS);
    }
}

// Gives the method its true r, and a correction of zero.
static void hand_over(Solve *solve, const Field *residual) {
    Krylov *krylov = &solve->krylov;
    Field gradient = {0};
    if (solve->attempt.method->system == SYSTEM_LEAST_SQUARES) {
        gradient = field_like(residual);
        operator_apply(krylov->m, &gradient, residual, ADJOINT);
        residual = &gradient;
    }
    field_axpby(&krylov->vectors[0], solve->scale, residual, all_columns(0));
    field_zero(&krylov->x);
    field_destroy(&gradient);
}

static void run(Solve *solve, Field *x, const Field *b) {
    Krylov *krylov = &solve->krylov;
    Field r = field_like(b);
    const bool guessed = solve->attempt.start == FROM_GUESS;
    if (guessed)
        begin_from_guess(solve, &r, x, b);
    else
        field_zero(x);
    // A rehearsal's sources are zero, but it must ask for the memory of one round.
    bool goes_on = !all_finished(solve) || device_is_rehearsing(b->domain->device);
    for (const Field *residual = guessed ? &r : b; goes_on; residual = &r) {
        hand_over(solve, residual);
        iterate_until_update(solve);
        field_axpby(x, solve->unscale, &krylov->x, all_columns(1));
        const PerColumn norms = true_residual(solve, &r, x, b);
        for (int column = 0; column < solve->columns; column++)
            if (!solve->watches[column].finished)
                review_column(solve, column,
                              sqrt(norms.of[column]) / solve->watches[column].source_norm);
        goes_on = !all_finished(solve);
    }
    field_destroy(&r);
}

Outcome reliable_solve(Attempt attempt, const Operator *m, Field *x, const Field *b,
                       SolveReport *report) {
    if (is_tiny(b))
        attempt.bits = MAX(attempt.bits, 32);
    Solve solve = {attempt, krylov_create(attempt.method, m, b, attempt.bits), b->layout.columns,
                   .report = report};
    solve.krylov.shifts = attempt.shifts;
    const PerColumn norms = field_norm2(b);
    for (int column = 0; column < solve.columns; column++)
        begin_column(&solve, column, sqrt(norms.of[column]));
    if (attempt.shifts)
        attempt.shifts->unscale = solve.unscale.of[0];
    run(&solve, x, b);
    krylov_destroy(&solve.krylov);
    Outcome gravest = OUTCOME_CONVERGED;
    for (int column = 0; column < solve.columns; column++)
        gravest = MAX(gravest, solve.watches[column].outcome);
    return gravest;
}
