#include "hmc/history.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "io/reader.h"
#include "io/writer.h"

#define HISTORY_FORMAT "lqcd history"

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

static double blank(const Column *column) {
    return column->type == VALUE_REAL ? NAN : 0;
}

static Column *find_column(const History *history, const char *name) {
    for (int i = 0; i < history->column_count; i++)
        if (strcmp(history->columns[i].name, name) == 0)
            return &history->columns[i];
    return NULL;
}

static Column *add_column(History *history, const char *name, ValueType type) {
    history->columns =
        reallocate(history->columns, (size_t)history->column_count + 1, sizeof(Column));
    Column *column = &history->columns[history->column_count++];
    *column = (Column){text_format("%s", name), type, allocate(history->capacity, sizeof(double))};
    for (size_t row = 0; row < history->rows; row++)
        column->values[row] = blank(column);
    return column;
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
    Column *column = find_column(history, name);
    (column ? column : add_column(history, name, type))->values[history->rows - 1] = value;
}

const double *history_column(const History *history, const char *name) {
    const Column *column = find_column(history, name);
    return column ? column->values : NULL;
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

void history_cut(History *history, int64_t trajectory) {
    const double *numbers = history_column(history, "trajectory");
    while (history->rows > 0 && numbers[history->rows - 1] > (double)trajectory)
        history->rows--;
    history->last_saved = trajectory;
}

static void load_column(Reader *reader, const char *name, ValueType type, void *context) {
    History *history = context;
    const Column *column = add_column(history, name, type);
    reader_get_block(reader, name, VALUE_REAL, 1, &(size_t){0}, &history->rows, column->values);
}

bool history_load(History *history, const Comm *comm, const char *path, Error *error) {
    Reader *reader = reader_open(path, HISTORY_FORMAT);
    size_t extents[MAX_AXES] = {0};
    reader_extents(reader, "trajectory", extents);
    history->rows = history->capacity = extents[0];
    reader_get_numbers(reader, "last_saved", VALUE_LONG, &history->last_saved, 1);
    history->settings = reader_get_text(reader, "settings");
    reader_visit_arrays(reader, load_column, history);
    if (comm_agree(comm, reader_close(reader, error), error))
        return true;
    history_destroy(history);
    return FAIL_WITHIN(error, "%s", path);
}

static void put_column(Writer *writer, const Column *column, size_t rows) {
    void *whole = allocate(rows, sizeof(int64_t));
    for (size_t row = 0; row < rows; row++) {
        if (column->type == VALUE_FLAG)
            ((int8_t *)whole)[row] = (int8_t)column->values[row];
        else if (column->type == VALUE_LONG)
            ((int64_t *)whole)[row] = (int64_t)column->values[row];
    }
    const Shape shape = {column->type, {{"trajectory", rows}}};
    writer_put_array(writer, column->name, &shape,
                     column->type == VALUE_REAL ? column->values : whole);
    free(whole);
}

bool history_save(const History *history, const Comm *comm, const char *path,
                  const Provenance *provenance, Error *error) {
    Writer *writer = writer_begin(comm, path, HISTORY_FORMAT, provenance);
    writer_put_numbers(writer, "/", "last_saved", VALUE_LONG, &history->last_saved, 1);
    for (int i = 0; i < history->column_count; i++)
        put_column(writer, &history->columns[i], history->rows);
    return writer_publish(writer, error);
}
