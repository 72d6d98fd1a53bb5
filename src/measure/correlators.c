#include "measure/correlators.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "io/reader.h"

// A relative residual r leaves an error of about r sqrt(sum_t C) in the propagator. A time slice
// counts as reliable if its norm is this many times larger.
static const double LEAST_SIGNAL = 1e4;

Correlators correlators_create(const InvertSettings *settings, const Gauge *gauge) {
    const int times = gauge->domain->lattice.size[3], columns = 4 * gauge->colours;
    const size_t quarks = (size_t)settings->quark_count;
    const size_t solves = quarks * (size_t)settings->source_count * (size_t)columns;
    return (Correlators){settings,
                         times,
                         columns,
                         .pions = allocate(quarks * (size_t)times, sizeof(double)),
                         .next_pion = allocate((size_t)times, sizeof(double)),
                         .residuals = allocate(solves, sizeof(double)),
                         .iterations = allocate(solves, sizeof(int))};
}

void correlators_destroy(Correlators *correlators) {
    free(correlators->pions);
    free(correlators->next_pion);
    free(correlators->residuals);
    free(correlators->iterations);
}

void correlators_clear(Correlators *correlators) {
    const size_t values = (size_t)correlators->settings->quark_count * (size_t)correlators->times;
    memset(correlators->pions, 0, values * sizeof(double));
    correlators->done = 0;
}

PropagatorResult correlators_next(Correlators *correlators) {
    const int first = correlators->done * correlators->columns;
    memset(correlators->next_pion, 0, (size_t)correlators->times * sizeof(double));
    return (PropagatorResult){correlators->next_pion, &correlators->residuals[first],
                              &correlators->iterations[first]};
}

void correlators_accept_next(Correlators *correlators) {
    const int quark = correlators->done++ / correlators->settings->source_count;
    for (int t = 0; t < correlators->times; t++)
        correlators->pions[quark * correlators->times + t] += correlators->next_pion[t];
}

// Returns how many times are not.
static int mark_reliable(const Correlators *correlators, int quark, int8_t *reliable) {
    const int solves = correlators->settings->source_count * correlators->columns;
    const double *pion = &correlators->pions[(size_t)quark * correlators->times];
    double residual = 0, total = 0;
    for (int i = 0; i < solves; i++)
        residual = fmax(residual, correlators->residuals[quark * solves + i]);
    for (int t = 0; t < correlators->times; t++)
        total += pion[t];
    int unreliable = 0;
    for (int t = 0; t < correlators->times; t++) {
        reliable[t] = (int8_t)(sqrt(pion[t]) > LEAST_SIGNAL * residual * sqrt(total));
        unreliable += !reliable[t];
    }
    return unreliable;
}

static void put_reliable(const Correlators *correlators, int quark, const char *group, Writer *file,
                         Log *log) {
    int8_t *reliable = allocate((size_t)correlators->times, 1);
    const int unreliable = mark_reliable(correlators, quark, reliable);
    char *array = text_format("%s/reliable", group);
    writer_put_array(file, array, &(Shape){VALUE_FLAG, {{"t", correlators->times}}}, reliable);
    if (unreliable)
        log_notice(log,
                   "quark %s: at %d of %d times the correlator is too small for solver.tolerance, "
                   "and is unreliable; /%s has 0 there",
                   correlators->settings->quarks[quark].name, unreliable, correlators->times,
                   array);
    free(array);
    free(reliable);
}

static void put_pion(const Correlators *correlators, int quark, Writer *file, Log *log) {
    const int times = correlators->times;
    double complex *mean = allocate((size_t)times, sizeof *mean);
    for (int t = 0; t < times; t++)
        mean[t] = correlators->pions[quark * times + t] / correlators->settings->source_count;
    const char *name = correlators->settings->quarks[quark].name;
    char *group = text_format("meson/meson_%d", quark), *array = text_format("%s/corr", group);
    char *quarks = text_format("%s %s", name, name);
    writer_put_array(file, array, &(Shape){VALUE_COMPLEX, {{"t", times}}}, mean);
    put_reliable(correlators, quark, group, file, log);
    writer_put_label(file, group, "gamma_snk", "Gamma5");
    writer_put_label(file, group, "gamma_src", "Gamma5");
    writer_put_label(file, group, "quarks", quarks);
    writer_put_label(file, group, "smearing", "local local");
    writer_put_label(file, group, "momentum", "0 0 0");
    free(quarks);
    free(array);
    free(group);
    free(mean);
}

static void put_solves(const Correlators *correlators, Writer *file) {
    Shape solves = {VALUE_REAL,
                    {{"quark", correlators->settings->quark_count},
                     {"source", correlators->settings->source_count},
                     {"column", correlators->columns}}};
    writer_put_array(file, "solves/true_residual", &solves, correlators->residuals);
    solves.type = VALUE_INT;
    writer_put_array(file, "solves/iterations", &solves, correlators->iterations);
}

void correlators_put(const Correlators *correlators, Writer *file, Log *log) {
    for (int quark = 0; quark < correlators->settings->quark_count; quark++)
        put_pion(correlators, quark, file, log);
    put_solves(correlators, file);
}

void correlators_put_partial(const Correlators *correlators, Writer *file) {
    const Shape sums = {VALUE_REAL,
                        {{"quark", correlators->settings->quark_count}, {"t", correlators->times}}};
    writer_put_numbers(file, "/", "propagators_done", VALUE_INT, &correlators->done, 1);
    writer_put_array(file, "pion_sums", &sums, correlators->pions);
    put_solves(correlators, file);
}

bool correlators_load_partial(Correlators *correlators, const Comm *comm, const char *path) {
    const InvertSettings *settings = correlators->settings;
    const size_t start[3] = {0}, sums[] = {settings->quark_count, correlators->times},
                 solves[] = {settings->quark_count, settings->source_count, correlators->columns};
    Reader *reader = reader_open(path, NULL);
    reader_get_numbers(reader, "propagators_done", VALUE_INT, &correlators->done, 1);
    reader_get_block(reader, "pion_sums", VALUE_REAL, 2, start, sums, correlators->pions);
    reader_get_block(reader, "solves/true_residual", VALUE_REAL, 3, start, solves,
                     correlators->residuals);
    reader_get_block(reader, "solves/iterations", VALUE_INT, 3, start, solves,
                     correlators->iterations);
    const bool is_partial =
        correlators->done > 0 && (size_t)correlators->done < solves[0] * solves[1];
    Error ignored = {0};
    return comm_agree(comm, reader_close(reader, &ignored) && is_partial, &ignored);
}
