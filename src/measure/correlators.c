#include "measure/correlators.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "io/reader.h"

// A time slice counts as reliable if its norm is this many times its error.
static const double LEAST_SIGNAL = 1e4;

// Below this, squared residuals vanish.
static const double LEAST_PION = 1e-280;

size_t correlators_per_source(const Correlators *correlators) {
    const HadronSettings *settings = correlators->settings;
    return (size_t)correlator_numbers(settings, &correlators->channels, correlators->times) /
           settings->sources.count;
}

// That of all quarks if any of them has the property, and else 0.
static size_t count_if_any(const Quarks *quarks, bool (*has)(const QuarkSettings *)) {
    for (int i = 0; i < quarks->count; i++)
        if (has(&quarks->items[i]))
            return (size_t)quarks->count;
    return 0;
}

static size_t midpoint_numbers(const Correlators *correlators) {
    const HadronSettings *settings = correlators->settings;
    return count_if_any(&settings->quarks, quark_has_midpoint) * settings->sources.count *
           correlators->times;
}

Correlators correlators_create(const HadronSettings *settings, Channels channels,
                               const Gauge *gauge, RandomStream stream) {
    const Lattice *lattice = &gauge->domain->lattice;
    Correlators all = {.settings = settings,
                       .channels = channels,
                       .lattice = lattice,
                       .stream = stream,
                       .times = lattice->size[3],
                       .columns = most_spins(&settings->quarks) * gauge->colours};
    const size_t propagators = (size_t)settings->quarks.count * settings->sources.count;
    all.values =
        allocate(correlators_per_source(&all) * settings->sources.count, sizeof *all.values);
    all.three_points =
        allocate((size_t)all_three_point_numbers(settings, all.times), sizeof *all.values);
    all.vertices = allocate((size_t)vertex_numbers(settings, gauge->colours), sizeof *all.values);
    all.midpoints = allocate(midpoint_numbers(&all), sizeof *all.midpoints);
    all.sign_errors = allocate(propagators, sizeof *all.sign_errors);
    all.reliable = allocate(propagators * all.times, sizeof *all.reliable);
    all.residuals = allocate(propagators * all.columns, sizeof *all.residuals);
    all.slice_residuals = allocate(propagators * all.columns, sizeof *all.slice_residuals);
    all.iterations = allocate(propagators * all.columns, sizeof *all.iterations);
    return all;
}

void correlators_destroy(Correlators *correlators) {
    free(correlators->values);
    free(correlators->three_points);
    free(correlators->vertices);
    free(correlators->midpoints);
    free(correlators->sign_errors);
    free(correlators->reliable);
    free(correlators->residuals);
    free(correlators->slice_residuals);
    free(correlators->iterations);
}

double complex *correlators_at(const Correlators *correlators, int source, int sink, int pair,
                               int channel) {
    const Channels *channels = &correlators->channels;
    const size_t hadron =
        ((size_t)source * channels->sink_count + sink) * channels->pair_count + pair;
    return correlators->values + (hadron * channel_count(channels) + channel) *
                                     channels->momentum_count * correlators->times;
}

double complex *three_points_at(const Correlators *correlators, int source, int quark,
                                int sequential) {
    const ThreePointSettings *own = &correlators->settings->three_point;
    const size_t propagator = (size_t)source * correlators->settings->quarks.count + quark;
    return correlators->three_points + (propagator * own->sequential_count + sequential) *
                                           own->wanted_count * own->transfer_count *
                                           correlators->times;
}

double complex *vertices_at(const Correlators *correlators, int source, int quark) {
    const HadronSettings *settings = correlators->settings;
    const size_t propagator = (size_t)sources_before(&settings->sources, SOURCE_MOMENTUM, source) *
                                  settings->quarks.count +
                              quark;
    return correlators->vertices +
           propagator * VERTEX_MATRICES * correlators->columns * correlators->columns;
}

double complex *midpoints_at(const Correlators *correlators, int source, int quark) {
    return correlators->midpoints +
           ((size_t)source * correlators->settings->quarks.count + quark) * correlators->times;
}

// Without a bound for each slice, a relative residual r leaves an error of about r sqrt(sum_t C).
// So does the error of a sign function, which no residual shows.
void correlators_note_solves(Correlators *correlators, int quark, int source, int source_time,
                             const PropagatorResult *result, const double *pion) {
    const size_t propagator = (size_t)quark * correlators->settings->sources.count + source;
    correlators->sign_errors[propagator] = result->sign_error;
    double residual = 0, slice_residual = 0, total = 0;
    for (int column = 0; column < correlators->columns; column++) {
        const size_t solve = propagator * correlators->columns + column;
        const ColumnReport *report = &result->columns[column];
        correlators->residuals[solve] = report->residual;
        correlators->slice_residuals[solve] = report->slice_residual;
        correlators->iterations[solve] = report->iterations;
        residual = fmax(residual, report->residual);
        slice_residual = fmax(slice_residual, report->slice_residual);
    }
    for (int t = 0; t < correlators->times; t++)
        total += pion[t];
    const double error =
        fmax(result->sign_error, slice_residual * LEAST_SIGNAL <= 1 ? 0 : residual);
    const double least = pow(LEAST_SIGNAL * error, 2) * total;
    for (int t = 0; t < correlators->times; t++) {
        const int slice = (source_time + t) % correlators->times;
        const bool is_empty =
            correlators->lattice->is_open && (slice == 0 || slice == correlators->times - 1);
        correlators->reliable[propagator * correlators->times + t] =
            (int8_t)(is_empty || (pion[t] > fmax(least, LEAST_PION) && !result->missed[slice]));
    }
}

bool correlators_are_finite(const Correlators *correlators, int source) {
    const double complex *values = correlators_at(correlators, source, 0, 0, 0);
    for (size_t i = correlators_per_source(correlators); i > 0; i--)
        if (!isfinite(creal(values[i - 1])) || !isfinite(cimag(values[i - 1])))
            return false;
    return true;
}

typedef struct {
    const char *name;
    Shape shape;
    void *values;
} Array;

enum { SOLVE_ARRAYS = 4, STATE_ARRAYS = 9 };

// Those of the solves come first. An empty one is not stored.
static Array array_of(const Correlators *correlators, int index) {
    const Axis quark = {"quark", correlators->settings->quarks.count},
               source = {"source", correlators->settings->sources.count},
               column = {"column", correlators->columns}, t = {"t", correlators->times};
    const Array arrays[STATE_ARRAYS] = {
        {"solves/true_residual", {VALUE_REAL, {quark, source, column}}, correlators->residuals},
        {"solves/slice_residual",
         {VALUE_REAL, {quark, source, column}},
         correlators->slice_residuals},
        {"solves/iterations", {VALUE_INT, {quark, source, column}}, correlators->iterations},
        {"solves/sign_error",
         {VALUE_REAL,
          {{"quark", count_if_any(&correlators->settings->quarks, quark_has_sign_function)},
           source}},
         correlators->sign_errors},
        {"midpoints",
         {VALUE_COMPLEX, {{"value", midpoint_numbers(correlators)}}},
         correlators->midpoints},
        {"reliable", {VALUE_FLAG, {quark, source, t}}, correlators->reliable},
        {"values",
         {VALUE_COMPLEX,
          {source, {"correlator", correlators_per_source(correlators) / t.extent}, t}},
         correlators->values},
        {"three_points",
         {VALUE_COMPLEX,
          {{"value", (size_t)all_three_point_numbers(correlators->settings, correlators->times)}}},
         correlators->three_points},
        {"vertices",
         {VALUE_COMPLEX,
          {{"value", (size_t)vertex_numbers(correlators->settings, correlators->columns / 4)}}},
         correlators->vertices},
    };
    return arrays[index];
}

static void put_arrays(const Correlators *correlators, int count, Writer *file) {
    for (int i = 0; i < count; i++) {
        const Array array = array_of(correlators, i);
        if (array.shape.axes[0].extent)
            writer_put_array(file, array.name, &array.shape, array.values);
    }
}

void correlators_put_solves(const Correlators *correlators, Writer *file) {
    put_arrays(correlators, SOLVE_ARRAYS, file);
}

void correlators_put_partial(const Correlators *correlators, Writer *file) {
    writer_put_numbers(file, "/", "propagators_done", VALUE_INT, &correlators->done, 1);
    put_arrays(correlators, STATE_ARRAYS, file);
}

bool correlators_load_partial(Correlators *correlators, const Comm *comm, const char *path,
                              Error *error) {
    const HadronSettings *settings = correlators->settings;
    Reader *reader = reader_open(path, NULL);
    int done = 0;
    reader_get_numbers(reader, "propagators_done", VALUE_INT, &done, 1);
    for (int i = 0; i < STATE_ARRAYS; i++) {
        const Array array = array_of(correlators, i);
        if (array.shape.axes[0].extent)
            reader_get_array(reader, array.name, &array.shape, array.values);
    }
    const bool is_partial = done > 0 && done < settings->quarks.count * settings->sources.count;
    const bool ok = comm_agree(comm, reader_close(reader, error), error);
    correlators->done = ok && is_partial ? done : 0;
    return ok || error_is_damage(error) || FAIL_WITHIN(error, "%s", path);
}
