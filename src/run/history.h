// A run's history: named columns with a row for each trajectory. Nothing here is collective.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/statistics.h"
#include "io/array.h"

typedef struct {
    char *name;
    ValueType type; // in the file: VALUE_FLAG, VALUE_LONG or VALUE_REAL
    double *values;
} Column;

// A zeroed History is empty.
typedef struct {
    Column *columns;
    int column_count;
    size_t rows, capacity;
    int64_t last_saved; // the newest trajectory that is known to have a checkpoint
    char *settings;     // those stored in the file that was loaded; may be NULL
} History;

// Its mean over a column dH is 1.
double boltzmann_weight(double dH);

// Its mean is the acceptance, by detailed balance. It scatters less than the accept test's outcome.
double symmetric_acceptance(double dH);

void history_destroy(History *history);

// Adds a row for a trajectory. Its other values are NaN, or 0 for whole numbers, until set.
void history_add_row(History *history, int64_t trajectory);

// Sets a value of the last row. A new name adds a column.
void history_set(History *history, const char *name, ValueType type, double value);

// The values of a column, or NULL.
const double *history_column(const History *history, const char *name);

// The mean of a column from a row on, or of a function of it if that is not NULL.
Estimate history_estimate(const History *history, const char *name, size_t first,
                          double (*function)(double));

// Setting and reading for a quantity of one term.
void history_set_for_term(History *history, const char *term, const char *quantity, ValueType type,
                          double value);
const double *history_term_column(const History *history, const char *term, const char *quantity);

// Adds a column of blanks, and returns its values.
double *history_add_column(History *history, const char *name, ValueType type);

// The newest trajectory, or 0.
int64_t history_last(const History *history);

// The value of a column for a trajectory; NaN if it lacks either.
double history_value(const History *history, const char *name, int64_t trajectory);

// Whether it has a trajectory, and that ended on links with this plaquette.
bool history_has_links(const History *history, int64_t trajectory, double plaquette);

// Drops the rows of later trajectories.
void history_cut(History *history, int64_t trajectory);

// Adds the rows that another history has after this one's last, up to a trajectory.
void history_extend(History *history, const History *other, int64_t trajectory);

// The trajectories up to `last` that it lacks, as "6 to 40, 52"; NULL if none. The caller frees it.
char *history_holes(const History *history, int64_t last);
