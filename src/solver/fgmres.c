#include "solver/fgmres.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "field/linear.h"

// Beyond these falls of the residual, a cycle would only follow the rounding of its basis.
static const double DEEPEST_FALL = 1e-5, DEEPEST_FALL_IN_16_BIT = 3e-5;

// A difference of squared norms in 32 bit is no more exact than this share of them.
static const double LEAST_REST = 1e-6;

// One column's least-squares problem, which Givens rotations keep triangular.
typedef struct {
    double complex triangle[MAX_BASIS][MAX_BASIS]; // [step][row]
    double complex cosines[MAX_BASIS], right[MAX_BASIS + 1];
    double sines[MAX_BASIS];
    double norms[MAX_BASIS + 1]; // of the basis, which is not normalised on the device
    double goal;                 // for the residual, which starts at 1
    int steps;
    bool is_active;
} Column;

typedef struct {
    const Fgmres *fgmres;
    Field basis[MAX_BASIS + 1], preconditioned[MAX_BASIS];
    Column *columns;
    int steps;
} Cycle;

// Given the overlaps in triangle[step], and the norm of what they left.
static void extend(Column *column, double norm) {
    const int step = column->steps;
    double complex *h = column->triangle[step];
    for (int i = 0; i < step; i++) {
        const double complex upper = conj(column->cosines[i]) * h[i] + column->sines[i] * h[i + 1];
        h[i + 1] = column->cosines[i] * h[i + 1] - column->sines[i] * h[i];
        h[i] = upper;
    }
    const double length = hypot(cabs(h[step]), norm);
    column->is_active = length > 0 && isfinite(length);
    if (!column->is_active)
        return;
    column->cosines[step] = h[step] / length;
    column->sines[step] = norm / length;
    h[step] = length;
    column->right[step + 1] = -column->sines[step] * column->right[step];
    column->right[step] *= conj(column->cosines[step]);
    column->norms[++column->steps] = norm;
    column->is_active = cabs(column->right[step + 1]) > column->goal;
}

// Turns the overlaps of w with the basis into a column's next step of the Hessenberg matrix, and
// then into the weights that remove them from `keep` w. Returns the squared norm that they had.
static double take_overlaps(Column *column, int c, int count, double keep, PerBasis *weights) {
    double removed2 = 0;
    for (int i = 0; i < count; i++) {
        const double inverse = column->is_active ? 1 / column->norms[i] : 0;
        const double complex h = column->triangle[count - 1][i] =
            weights->of[i][c] * keep * inverse;
        weights->of[i][c] = -h * inverse;
        removed2 += creal(h * conj(h));
    }
    return removed2;
}

// Makes the next vector of the basis from w, which stands in its place, by classical Gram-Schmidt.
// Columns that have stopped become zero. A rough solve gets the norm by Pythagoras, with no wait.
static void orthogonalise(Cycle *cycle) {
    const int count = cycle->steps + 1;
    const bool is_rough = cycle->fgmres->is_rough;
    Field w = cycle->basis[count];
    PerBasis weights;
    PerColumn keep = {0}, norm2 = {0};
    basis_overlaps(&w, cycle->basis, count + is_rough, &weights);
    for (int c = 0; c < w.layout.columns; c++) {
        Column *column = &cycle->columns[c];
        keep.of[c] = column->is_active ? 1 / column->norms[cycle->steps] : 0;
        const double whole2 = is_rough ? creal(weights.of[count][c]) * pow(keep.of[c], 2) : 0;
        norm2.of[c] = fmax(LEAST_REST * whole2,
                           whole2 - take_overlaps(column, c, count, keep.of[c], &weights));
    }
    cycle->basis[count] = field_like(cycle->basis);
    basis_combine(&cycle->basis[count], (Combination){keep, &w, cycle->basis, count, &weights},
                  is_rough ? NULL : &norm2);
    field_destroy(&w);
    for (int c = 0; c < w.layout.columns; c++)
        if (cycle->columns[c].is_active)
            extend(&cycle->columns[c], sqrt(norm2.of[c]));
}

static void iterate(Cycle *cycle) {
    const Preconditioner *k = &cycle->fgmres->preconditioner;
    const Field *direction = &cycle->basis[cycle->steps];
    Field *w = &cycle->basis[cycle->steps + 1], widened = {0};
    if (k->apply) {
        Field *z = &cycle->preconditioned[cycle->steps];
        *z = field_like(direction);
        k->apply(k->context, z, direction);
        direction = z;
    }
    if (direction->layout.bits < 32) {
        widened = field_in_precision(direction, 32);
        field_copy(&widened, direction);
        direction = &widened;
    }
    *w = field_like(direction);
    operator_apply(cycle->fgmres->m, w, direction, PLAIN);
    field_destroy(&widened);
    orthogonalise(cycle);
    cycle->steps++;
}

// x += size times the best combination of the directions.
static void add_solution(Cycle *cycle, Field *x, PerColumn size) {
    PerBasis weights = {0};
    for (int c = 0; c < x->layout.columns; c++) {
        const Column *column = &cycle->columns[c];
        double complex y[MAX_BASIS];
        for (int i = column->steps - 1; i >= 0; i--) {
            y[i] = column->right[i];
            for (int j = i + 1; j < column->steps; j++)
                y[i] -= column->triangle[j][i] * y[j];
            y[i] /= column->triangle[i][i];
            weights.of[i][c] = y[i] / column->norms[i];
        }
    }
    const Field *directions =
        cycle->fgmres->preconditioner.apply ? cycle->preconditioned : cycle->basis;
    Field correction = field_in_precision(x, 32);
    basis_combine(&correction,
                  (Combination){.basis = directions, .count = cycle->steps, .weights = &weights},
                  NULL);
    field_axpby(x, size, &correction, all_columns(1));
    field_destroy(&correction);
}

typedef struct {
    const Fgmres *fgmres;
    Field *x;
    const Field *b;
    SolveReport *report; // it has the relative residuals
    PerColumn source_norm;
} Solve;

static bool is_wanted(const Solve *solve, int column) {
    return solve->report->residual.of[column] > solve->fgmres->tolerance &&
           solve->report->iterations[column] < solve->fgmres->max_iterations;
}

// A rehearsal takes every step, for the memory of all its vectors.
static bool goes_on(const Solve *solve, Cycle *cycle) {
    const Domain *domain = solve->x->domain;
    bool is_active = device_is_rehearsing(domain->device);
    for (int c = 0; c < solve->x->layout.columns; c++) {
        Column *column = &cycle->columns[c];
        column->is_active &=
            solve->report->iterations[c] + column->steps < solve->fgmres->max_iterations;
        is_active |= column->is_active;
    }
    if (!solve->fgmres->is_rough)
        solver_log_progress(domain, solve->report->iterations[0] + cycle->columns->steps,
                            solve->report->residual.of[0] *
                                cabs(cycle->columns->right[cycle->columns->steps]));
    return is_active && cycle->steps < solve->fgmres->restart &&
           pause_allows_more(domain->pause, &(Error){0});
}

// Starts a cycle from the residual r, and returns the norms that it divided that by.
static PerColumn begin(const Solve *solve, Cycle *cycle, const Field *r) {
    const Preconditioner *k = &solve->fgmres->preconditioner;
    const int bits = k->apply ? k->bits : 32;
    PerColumn size = {0}, inverse = {0};
    for (int c = 0; c < r->layout.columns; c++) {
        Column *column = &cycle->columns[c];
        column->right[0] = column->norms[0] = 1;
        column->is_active = is_wanted(solve, c);
        if (!column->is_active)
            continue;
        const double residual = solve->report->residual.of[c];
        column->goal = fmax(bits == 16 ? DEEPEST_FALL_IN_16_BIT : DEEPEST_FALL,
                            0.98 * solve->fgmres->tolerance / residual);
        size.of[c] = residual * solve->source_norm.of[c];
        inverse.of[c] = 1 / size.of[c];
    }
    cycle->basis[0] = field_in_precision(r, bits);
    field_axpby(&cycle->basis[0], inverse, r, all_columns(0));
    return size;
}

// Takes over r, which is NULL for the source itself. Leaves the iterated residuals in the report.
static void run_cycle(const Solve *solve, Field *r) {
    Cycle *cycle = &(Cycle){solve->fgmres,
                            .columns = allocate((size_t)solve->x->layout.columns, sizeof(Column))};
    const PerColumn size = begin(solve, cycle, r->buffer ? r : solve->b);
    field_destroy(r);
    while (goes_on(solve, cycle))
        iterate(cycle);
    if (cycle->steps)
        add_solution(cycle, solve->x, size);
    for (int c = 0; c < solve->x->layout.columns; c++) {
        const Column *column = &cycle->columns[c];
        solve->report->iterations[c] += column->steps;
        solve->report->residual.of[c] *= cabs(column->right[column->steps]);
    }
    for (int i = 0; i <= cycle->steps; i++)
        field_destroy(&cycle->basis[i]);
    for (int i = 0; i < cycle->steps; i++)
        field_destroy(&cycle->preconditioned[i]);
    free(cycle->columns);
}

// b - M x, whose norms it reports.
static Field create_residual(const Solve *solve) {
    Field r = field_like(solve->b);
    operator_apply(solve->fgmres->m, &r, solve->x, PLAIN);
    field_axpby(&r, all_columns(1), solve->b, all_columns(-1));
    const PerColumn norm2 = field_norm2(&r);
    for (int c = 0; c < r.layout.columns; c++)
        solve->report->residual.of[c] =
            norm2.of[c] == 0 ? 0 : sqrt(norm2.of[c]) / solve->source_norm.of[c];
    return r;
}

// Whether any column wants another cycle, and none of those has stalled since `before`.
static bool is_promising(const Solve *solve, PerColumn before) {
    bool any = false;
    for (int c = 0; c < solve->x->layout.columns; c++) {
        if (is_wanted(solve, c) && !(solve->report->residual.of[c] < 0.9 * before.of[c]))
            return false;
        any |= is_wanted(solve, c);
    }
    return any;
}

bool fgmres_solve(const Fgmres *fgmres, Field *x, const Field *b, Start start,
                  SolveReport *report) {
    Solve solve = {fgmres, x, b, report, field_norm2(b)};
    for (int c = 0; c < b->layout.columns; c++) {
        solve.source_norm.of[c] = sqrt(solve.source_norm.of[c]);
        report->residual.of[c] =
            isfinite(solve.source_norm.of[c]) ? solve.source_norm.of[c] > 0 : NAN;
    }
    if (start == FROM_ZERO)
        field_zero(x);
    Field r = start == FROM_GUESS ? create_residual(&solve) : (Field){0};
    report->first_residual = 0;
    for (int c = 0; c < b->layout.columns; c++)
        report->first_residual = fmax(report->first_residual, report->residual.of[c]);
    PerColumn before;
    do {
        before = report->residual;
        run_cycle(&solve, &r);
        if (!fgmres->is_rough || is_promising(&solve, before))
            r = create_residual(&solve);
    } while (r.buffer && is_promising(&solve, before));
    field_destroy(&r);
    bool is_solved = true;
    for (int c = 0; c < b->layout.columns; c++)
        is_solved &= report->residual.of[c] <= fgmres->tolerance;
    return is_solved;
}
