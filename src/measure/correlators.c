#include "measure/correlators.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/text.h"

Correlators correlators_create(const InvertSettings *settings, const Gauge *gauge, Loops loops) {
    const int times = gauge->domain->lattice.size[3], columns = 4 * gauge->colours;
    const size_t quarks = (size_t)settings->quark_count;
    const size_t solves = quarks * (size_t)settings->source_count * (size_t)columns;
    return (Correlators){settings,
                         times,
                         columns,
                         loops,
                         .pions = allocate(quarks * (size_t)times, sizeof(double)),
                         .residuals = allocate(solves, sizeof(double)),
                         .iterations = allocate(solves, sizeof(int))};
}

void correlators_destroy(Correlators *correlators) {
    free(correlators->pions);
    free(correlators->residuals);
    free(correlators->iterations);
}

PropagatorResult correlators_part(Correlators *correlators, int quark, int source) {
    const int first = (quark * correlators->settings->source_count + source) * correlators->columns;
    return (PropagatorResult){.pion = &correlators->pions[(size_t)quark * correlators->times],
                              .residuals = &correlators->residuals[first],
                              .iterations = &correlators->iterations[first]};
}

static void put_pion(const Correlators *correlators, int quark, Writer *file) {
    const int times = correlators->times;
    double complex *mean = allocate((size_t)times, sizeof *mean);
    for (int t = 0; t < times; t++)
        mean[t] = correlators->pions[quark * times + t] / correlators->settings->source_count;
    const char *name = correlators->settings->quarks[quark].name;
    char *group = text_format("meson/meson_%d", quark), *array = text_format("%s/corr", group);
    char *quarks = text_format("%s %s", name, name);
    writer_put_array(file, array, &(Shape){VALUE_COMPLEX, {{"t", times}}}, mean);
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

void correlators_put(const Correlators *correlators, Writer *file) {
    const InvertSettings *settings = correlators->settings;
    writer_put_numbers(file, "/", "plaquette", VALUE_REAL, &correlators->loops.plaquette, 1);
    writer_put_numbers(file, "/", "rectangle", VALUE_REAL, &correlators->loops.rectangle, 1);
    for (int quark = 0; quark < settings->quark_count; quark++)
        put_pion(correlators, quark, file);
    Shape solves = {VALUE_REAL,
                    {{"quark", settings->quark_count},
                     {"source", settings->source_count},
                     {"column", correlators->columns}}};
    writer_put_array(file, "solves/true_residual", &solves, correlators->residuals);
    solves.type = VALUE_INT;
    writer_put_array(file, "solves/iterations", &solves, correlators->iterations);
}
