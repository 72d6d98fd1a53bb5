#include "run/history_file.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/text.h"
#include "io/reader.h"
#include "io/writer.h"

#define HISTORY_FORMAT "lqcd history"

// A short history costs no more than the checkpoint that it goes with.
enum { SECONDS_BETWEEN_REWRITES = 5, MOST_ROWS_WITHOUT_JOURNAL = 10000 };

// Of a run's time.
static const double SHARE_OF_REWRITES = 0.004;

static void read_column(Reader *reader, const char *name, ValueType type, void *context) {
    History *history = context;
    reader_get_block(reader, name, VALUE_REAL, 1, &(size_t){0}, &history->rows,
                     history_add_column(history, name, type));
}

static bool numbers_rise(const History *history) {
    const double *numbers = history_column(history, "trajectory");
    for (size_t row = 0; numbers && row < history->rows; row++)
        if (!(numbers[row] > (row ? numbers[row - 1] : 0) && numbers[row] < 1e18))
            return false;
    return numbers;
}

bool history_read(History *history, const char *path, Error *error) {
    Reader *reader = reader_open(path, HISTORY_FORMAT);
    size_t extents[MAX_AXES] = {0};
    reader_extents(reader, "trajectory", extents);
    history->rows = history->capacity = extents[0];
    reader_get_numbers(reader, "last_saved", VALUE_LONG, &history->last_saved, 1);
    history->settings = reader_get_text(reader, "settings");
    reader_visit_arrays(reader, read_column, history);
    if (!numbers_rise(history))
        reader_fail(reader, "its trajectories do not rise");
    if (reader_close(reader, error))
        return true;
    history_destroy(history);
    return FAIL_WITHIN(error, "%s", path);
}

// A line of the journal is a trajectory's number, and then "<name> <type> <value>" for each column.
static void print_row(FILE *stream, const History *history, size_t row) {
    fprintf(stream, "%.0f", history_column(history, "trajectory")[row]);
    for (const Column *c = history->columns; c < history->columns + history->column_count; c++)
        if (strcmp(c->name, "trajectory") != 0)
            fprintf(stream, " %s %d %a", c->name, (int)c->type, c->values[row]);
    fputc('\n', stream);
}

static void parse_row(History *journal, char *line) {
    const int64_t trajectory = strtoll(line, &line, 10);
    if (trajectory <= history_last(journal))
        return;
    history_add_row(journal, trajectory);
    for (const char *name; (name = strtok_r(line, " ", &line));) {
        const long type = strtol(line, &line, 10);
        history_set(journal, name, type == VALUE_FLAG || type == VALUE_LONG ? type : VALUE_REAL,
                    strtod(line, &line));
    }
}

static bool has_row(const History *history, int64_t trajectory) {
    return !isnan(history_value(history, "trajectory", trajectory));
}

// The journal goes on from the history's last row. If a release that does not know of it has
// continued the run, it fills a hole instead.
static void merge(History *history, const History *journal) {
    int64_t end = history_last(journal);
    while (has_row(journal, end) && has_row(history, end))
        end--;
    int64_t joint = end;
    while (has_row(journal, joint) && !has_row(history, joint))
        joint--;
    if (joint == end || !has_row(history, joint))
        return;
    if (joint == history_last(history)) {
        history_extend(history, journal, INT64_MAX);
        return;
    }
    History merged = {.last_saved = history->last_saved, .settings = history->settings};
    history_extend(&merged, history, joint);
    history_extend(&merged, journal, end);
    history_extend(&merged, history, INT64_MAX);
    history->settings = NULL;
    history_destroy(history);
    *history = merged;
}

// A line that a kill left unfinished has no end.
static bool read_journal(History *history, const char *directory, Error *error) {
    char *path = text_format("%s/" JOURNAL_NAME, directory), *text = NULL;
    const bool ok = file_read_if_there(path, &text, &(size_t){0}, error);
    History journal = {0};
    for (char *line = text, *end; line && (end = strchr(line, '\n')); line = end + 1) {
        *end = '\0';
        parse_row(&journal, line);
    }
    merge(history, &journal);
    history_destroy(&journal);
    free(text);
    free(path);
    return ok;
}

bool history_load(History *history, const char *directory, Error *error) {
    char *path = text_format("%s/" HISTORY_NAME, directory);
    bool exists = false;
    const bool ok =
        file_exists(path, &exists, error) && (!exists || (history_read(history, path, error) &&
                                                          read_journal(history, directory, error)));
    if (!ok)
        history_destroy(history);
    free(path);
    return ok;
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

static bool write_whole(const HistoryFile *file, const char *path, Error *error) {
    const History *history = file->history;
    if (history->rows == 0)
        return directory_remove(file->directory, path, error);
    Writer *writer = writer_begin(file->alone, (Target){file->directory, path, .supersedes = true},
                                  HISTORY_FORMAT, &file->provenance);
    writer_put_numbers(writer, "/", "last_saved", VALUE_LONG, &history->last_saved, 1);
    for (int i = 0; i < history->column_count; i++)
        put_column(writer, &history->columns[i], history->rows);
    return writer_publish(writer, error);
}

bool history_rewrite(HistoryFile *file, Error *error) {
    const double started = clock_seconds();
    char *path = text_format("%s/" HISTORY_NAME, file->directory->path);
    char *journal = text_format("%s/" JOURNAL_NAME, file->directory->path);
    const bool ok =
        write_whole(file, path, error) && directory_remove(file->directory, journal, error);
    if (ok)
        file->stored_rows = file->history->rows;
    const double now = clock_seconds();
    const bool is_long = file->history->rows > MOST_ROWS_WITHOUT_JOURNAL;
    file->due = now + fmax(SECONDS_BETWEEN_REWRITES, is_long * (now - started) / SHARE_OF_REWRITES);
    free(journal);
    free(path);
    return ok;
}

bool history_refresh(HistoryFile *file, Error *error) {
    return clock_seconds() < file->due || history_rewrite(file, error);
}

// After a failure the journal may end within a line, so the next save is a whole one.
static bool append_to_journal(HistoryFile *file, Error *error) {
    TextBuilder lines;
    text_begin(&lines);
    for (size_t row = file->stored_rows; row < file->history->rows; row++)
        print_row(lines.stream, file->history, row);
    text_end(&lines);
    char *path = text_format("%s/" JOURNAL_NAME, file->directory->path);
    const bool ok = directory_check(file->directory, error) &&
                    (file_write(path, WRITE_AT_END, lines.bytes, lines.length, error) ||
                     FAIL_WITHIN(error, "%s", path));
    if (ok)
        file->stored_rows = file->history->rows;
    else
        file->due = 0;
    free(path);
    free(lines.bytes);
    return ok;
}

bool history_secure(HistoryFile *file, Error *error) {
    return file->history->rows <= MOST_ROWS_WITHOUT_JOURNAL || clock_seconds() >= file->due
               ? history_rewrite(file, error)
               : append_to_journal(file, error);
}
