#include "measure/correlator_group.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

void group_put_values(const Output *output, const double complex *values, size_t stride,
                      const char *group) {
    const size_t times = (size_t)output->correlators->times, count = (size_t)output->source_count;
    double complex *each = allocate(count * times, sizeof *each),
                   *mean = allocate(times, sizeof *mean);
    for (size_t i = 0; i < count * times; i++) {
        each[i] = values[stride * output->sources[i / times] + i % times];
        mean[i % times] += each[i] / (double)count;
    }
    char *mean_name = text_format("%s/corr", group),
         *each_name = text_format("%s/per_source", group);
    writer_put_array(output->file, mean_name, &(Shape){VALUE_COMPLEX, {{"t", times}}}, mean);
    writer_put_array(output->file, each_name,
                     &(Shape){VALUE_COMPLEX, {{"source", count}, {"t", times}}}, each);
    writer_put_numbers(output->file, each_name, "sources", VALUE_INT, output->sources,
                       output->source_count);
    free(mean_name);
    free(each_name);
    free(mean);
    free(each);
}

bool output_is_reliable(const Output *output, int quark, int t) {
    const Correlators *all = output->correlators;
    const int8_t *of_quark =
        all->reliable + (size_t)quark * all->settings->sources.count * all->times;
    for (int i = 0; i < output->source_count; i++)
        if (!of_quark[output->sources[i] * all->times + t])
            return false;
    return true;
}

void group_put_reliable(const Output *output, Pair pair, const char *group) {
    const int times = output->correlators->times;
    int8_t *reliable = allocate((size_t)times, sizeof *reliable);
    for (int t = 0; t < times; t++)
        reliable[t] = (int8_t)(output_is_reliable(output, pair.quark, t) &&
                               output_is_reliable(output, pair.antiquark, t));
    char *name = text_format("%s/reliable", group);
    writer_put_array(output->file, name, &(Shape){VALUE_FLAG, {{"t", times}}}, reliable);
    free(name);
    free(reliable);
}

void group_put_flavours(Writer *file, const char *group, FlavourBlock flavours) {
    writer_put_label(file, group, "flavour_snk", HEAVY_FLAVOURS[flavours.sink]);
    writer_put_label(file, group, "flavour_src", HEAVY_FLAVOURS[flavours.source]);
}

static void print_end(FILE *stream, const Output *output, const char *name, int width) {
    const QuarkSmearing *smearing = &output->correlators->settings->smearing;
    fputs(name, stream);
    if (smearing->width_count && strcmp(name, SINK_NAMES[SINK_GAUSSIAN]) == 0)
        fprintf(stream, "%g", smearing->widths[width]);
}

void group_put_smearing(const Output *output, Sink sink, const char *group) {
    TextBuilder text;
    text_begin(&text);
    print_end(text.stream, output,
              output->type == SOURCE_POINT ? "local" : SOURCE_NAMES[output->type], output->width);
    fputc(' ', text.stream);
    print_end(text.stream, output, SINK_NAMES[sink.kind], sink.width);
    char *label = text_end(&text);
    writer_put_label(output->file, group, "smearing", label);
    free(label);
}

void group_put_momentum(Writer *file, const char *group, const char *name, const int n[3]) {
    char label[48];
    snprintf(label, sizeof label, "%d %d %d", n[0], n[1], n[2]);
    writer_put_label(file, group, name, label);
}

// The first quark so many times, and then the second.
static void put_quarks(const Output *output, int first, int times, int second, const char *group) {
    const QuarkSettings *quarks = output->correlators->settings->quarks.items;
    char label[3 * (MAX_QUARK_NAME + 1)];
    snprintf(label, sizeof label, "%s%s%s %s", quarks[first].name, times > 1 ? " " : "",
             times > 1 ? quarks[first].name : "", quarks[second].name);
    writer_put_label(output->file, group, "quarks", label);
}

void group_put_meson_labels(const Output *output, Meson meson, Pair pair, const char *group) {
    writer_put_label(output->file, group, "gamma_snk", GAMMA_NAMES[meson.sink]);
    writer_put_label(output->file, group, "gamma_src", GAMMA_NAMES[meson.source]);
    put_quarks(output, pair.quark, 1, pair.antiquark, group);
}

void group_put_baryon_labels(const Output *output, int place, Pair pair, const char *group) {
    const bool is_xi = place / 2 == XI;
    writer_put_label(output->file, group, "baryon", BARYON_NAMES[place / 2]);
    writer_put_label(output->file, group, "parity", place % 2 ? "-" : "+");
    put_quarks(output, is_xi ? pair.antiquark : pair.quark, 2, is_xi ? pair.quark : pair.antiquark,
               group);
}
