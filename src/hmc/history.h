// history.h5: named columns with a row for each trajectory. Every rank holds all of it.
#pragma once

#include "comm/comm.h"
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

void history_destroy(History *history);

// Adds a row for a trajectory. Its other values are NaN, or 0 for whole numbers, until set.
void history_add_row(History *history, int64_t trajectory);

// Sets a value of the last row. A new name adds a column.
void history_set(History *history, const char *name, ValueType type, double value);

// The values of a column, or NULL.
const double *history_column(const History *history, const char *name);

// The same two for a quantity of one term.
void history_set_for_term(History *history, const char *term, const char *quantity, ValueType type,
                          double value);
const double *history_term_column(const History *history, const char *term, const char *quantity);

// Drops the rows of later trajectories.
void history_cut(History *history, int64_t trajectory);

// Collective, as is saving. Fills an empty history; on failure it stays empty.
bool history_load(History *history, const Comm *comm, const char *path, Error *error);

bool history_save(const History *history, const Comm *comm, const char *path,
                  const Provenance *provenance, Error *error);
