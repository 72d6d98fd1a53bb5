#include "run/history.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

// Those of different links differ by far more, and the log has twelve digits.
static const double SAME_PLAQUETTE = 1e-12;

void history_destroy(History *history) {
    for (int i = 0; i < history->column_count; i++) {
        free(history->columns[i].name);
        free(history->columns[i].values);
    }
    free(history->columns);
    free(history->settings);
    *history = (History){0};
}

double boltzmann_weight(double dH) {
    return exp(-dH);
}

double symmetric_acceptance(double dH) {
    return 2 / (1 + exp(fabs(dH)));
}

static double blank(const Column *column) {
    return column->type == VALUE_REAL ? NAN : 0;
}

static Column *find_column(const History *history, const char *name) {
    for (int i = 0; i < history->column_count; i++)
        if (strcmp(history->columns[i].name, name) == 0)
            return &history->columns[i];
    return NULL;
}

double *history_add_column(History *history, const char *name, ValueType type) {
    history->columns =
        reallocate(history->columns, (size_t)history->column_count + 1, sizeof(Column));
    Column *column = &history->columns[history->column_count++];
    *column = (Column){text_format("%s", name), type, allocate(history->capacity, sizeof(double))};
    for (size_t row = 0; row < history->rows; row++)
        column->values[row] = blank(column);
    return column->values;
}

void history_add_row(History *history, int64_t trajectory) {
    const bool full = history->rows == history->capacity;
    if (full)
        history->capacity = 2 * history->capacity + 64;
    for (int i = 0; i < history->column_count; i++) {
        Column *column = &history->columns[i];
        if (full)
            column->values = reallocate(column->values, history->capacity, sizeof(double));
        column->values[history->rows] = blank(column);
    }
    history->rows++;
    history_set(history, "trajectory", VALUE_LONG, (double)trajectory);
}

void history_set(History *history, const char *name, ValueType type, double value) {
    const Column *column = find_column(history, name);
    (column ? column->values : history_add_column(history, name, type))[history->rows - 1] = value;
}

const double *history_column(const History *history, const char *name) {
    const Column *column = find_column(history, name);
    return column ? column->values : NULL;
}

Estimate history_estimate(const History *history, const char *name, size_t first,
                          double (*function)(double)) {
    const double *column = history_column(history, name);
    const size_t count = column ? history->rows - first : 0;
    double *values = allocate(count, sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = function ? function(column[first + i]) : column[first + i];
    const Estimate result = estimate_mean(values, count);
    free(values);
    return result;
}

#define TERM_COLUMN "terms/%s/%s"

void history_set_for_term(History *history, const char *term, const char *quantity, ValueType type,
                          double value) {
    char *name = text_format(TERM_COLUMN, term, quantity);
    history_set(history, name, type, value);
    free(name);
}

const double *history_term_column(const History *history, const char *term, const char *quantity) {
    char *name = text_format(TERM_COLUMN, term, quantity);
    const double *values = history_column(history, name);
    free(name);
    return values;
}

int64_t history_last(const History *history) {
    return history->rows ? (int64_t)history_column(history, "trajectory")[history->rows - 1] : 0;
}

// How many rows are of trajectories up to this one.
static size_t rows_until(const History *history, int64_t trajectory) {
    const double *numbers = history_column(history, "trajectory");
    size_t low = 0, high = history->rows;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (numbers[middle] <= (double)trajectory)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

double history_value(const History *history, const char *name, int64_t trajectory) {
    const size_t rows = rows_until(history, trajectory);
    const double *values = history_column(history, name);
    return values && rows && history_column(history, "trajectory")[rows - 1] == (double)trajectory
               ? values[rows - 1]
               : NAN;
}

bool history_has_links(const History *history, int64_t trajectory, double plaquette) {
    return fabs(history_value(history, "plaquette", trajectory) - plaquette) < SAME_PLAQUETTE;
}

void history_cut(History *history, int64_t trajectory) {
    history->rows = rows_until(history, trajectory);
    history->last_saved = trajectory;
}

void history_extend(History *history, const History *other, int64_t trajectory) {
    const size_t end = rows_until(other, trajectory);
    for (size_t row = rows_until(other, history_last(history)); row < end; row++) {
        history_add_row(history, 0);
        for (const Column *c = other->columns; c < other->columns + other->column_count; c++)
            history_set(history, c->name, c->type, c->values[row]);
    }
}

char *history_holes(const History *history, int64_t last) {
    const double *numbers = history_column(history, "trajectory");
    const size_t rows = rows_until(history, last);
    TextBuilder text;
    text_begin(&text);
    int count = 0;
    for (size_t row = 0; row <= rows; row++) {
        const double from = row ? numbers[row - 1] + 1 : 1;
        const double to = row < rows ? numbers[row] - 1 : (double)last;
        if (from > to)
            continue;
        fprintf(text.stream, "%s%.0f", count++ ? ", " : "", from);
        if (to > from)
            fprintf(text.stream, " to %.0f", to);
    }
    char *holes = text_end(&text);
    if (count)
        return holes;
    free(holes);
    return NULL;
}
