#include "measure/correlator_file.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

enum { BYTES_PER_GROUP = 2000 };

// The file, while it takes the sources of one type.
typedef struct {
    const Correlators *correlators;
    Writer *file;
    int next[2]; // the number of the next meson and baryon
    SourceType type;
    int sources[MAX_SOURCES], source_count;
} Output;

// One group of the file.
typedef struct {
    int channel, sink, momentum, pair;
} Entry;

static void put_values(const Output *output, Entry entry, const char *group) {
    const size_t times = (size_t)output->correlators->times, count = (size_t)output->source_count;
    double complex *each = allocate(count * times, sizeof *each),
                   *mean = allocate(times, sizeof *mean);
    for (size_t i = 0; i < count * times; i++) {
        each[i] = correlators_at(output->correlators, output->sources[i / times], entry.sink,
                                 entry.pair, entry.channel)[entry.momentum * times + i % times];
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

static bool is_reliable(const Output *output, int quark, int t) {
    const Correlators *all = output->correlators;
    const int8_t *of_quark =
        all->reliable + (size_t)quark * all->settings->sources.count * all->times;
    for (int i = 0; i < output->source_count; i++)
        if (!of_quark[output->sources[i] * all->times + t])
            return false;
    return true;
}

static void put_reliable(const Output *output, Pair pair, const char *group) {
    const int times = output->correlators->times;
    int8_t *reliable = allocate((size_t)times, sizeof *reliable);
    for (int t = 0; t < times; t++)
        reliable[t] =
            (int8_t)(is_reliable(output, pair.quark, t) && is_reliable(output, pair.antiquark, t));
    char *name = text_format("%s/reliable", group);
    writer_put_array(output->file, name, &(Shape){VALUE_FLAG, {{"t", times}}}, reliable);
    free(name);
    free(reliable);
}

static void put_flavours(Writer *file, const char *group, FlavourBlock flavours) {
    writer_put_label(file, group, "flavour_snk", HEAVY_FLAVOURS[flavours.sink]);
    writer_put_label(file, group, "flavour_src", HEAVY_FLAVOURS[flavours.source]);
}

static void put_labels(const Output *output, Entry entry, const char *group) {
    const Channels *channels = &output->correlators->channels;
    const QuarkSettings *quarks = output->correlators->settings->quarks.items;
    const char *quark = quarks[channels->pairs[entry.pair].quark].name;
    const int baryon = entry.channel - channels->meson_count,
              *n = channels->momenta[entry.momentum];
    Writer *file = output->file;
    char label[3 * (MAX_QUARK_NAME + 1)];
    if (baryon < 0) {
        writer_put_label(file, group, "gamma_snk",
                         GAMMA_NAMES[channels->mesons[entry.channel].sink]);
        writer_put_label(file, group, "gamma_src",
                         GAMMA_NAMES[channels->mesons[entry.channel].source]);
        snprintf(label, sizeof label, "%s %s", quark,
                 quarks[channels->pairs[entry.pair].antiquark].name);
    } else {
        writer_put_label(file, group, "baryon", baryon / 2 == NUCLEON ? "nucleon" : "delta");
        writer_put_label(file, group, "parity", baryon % 2 ? "-" : "+");
        snprintf(label, sizeof label, "%s %s %s", quark, quark, quark);
    }
    writer_put_label(file, group, "quarks", label);
    snprintf(label, sizeof label, "%s %s",
             output->type == SOURCE_POINT ? "local" : SOURCE_NAMES[output->type],
             SINK_NAMES[channels->sinks[entry.sink]]);
    writer_put_label(file, group, "smearing", label);
    snprintf(label, sizeof label, "%d %d %d", n[0], n[1], n[2]);
    writer_put_label(file, group, "momentum", label);
}

static void put_if_wanted(Output *output, Entry entry) {
    const HadronSettings *settings = output->correlators->settings;
    const Channels *channels = &output->correlators->channels;
    const int baryon = entry.channel - channels->meson_count;
    if (baryon < 0 &&
        entry.channel >= meson_count(channels, &settings->quarks, channels->pairs[entry.pair]))
        return;
    if (baryon >= 0 && !(channels->baryons[baryon / 2] && entry.pair < settings->quarks.count &&
                         has_baryons(settings, entry.pair, output->type)))
        return;
    const char *kind = baryon >= 0 ? "baryon" : "meson";
    char *group = text_format("%s/%s_%d", kind, kind, output->next[baryon >= 0]++);
    put_values(output, entry, group);
    put_reliable(output, channels->pairs[entry.pair], group);
    put_labels(output, entry, group);
    if (channels->pairs[entry.pair].has_flavours)
        put_flavours(output->file, group, channels->pairs[entry.pair].flavours);
    free(group);
}

static void log_unreliable(const Output *output, Log *log) {
    const Correlators *correlators = output->correlators;
    for (int quark = 0; quark < correlators->settings->quarks.count; quark++) {
        int count = 0;
        for (int t = 0; t < correlators->times; t++)
            count += !is_reliable(output, quark, t);
        if (count)
            log_notice(
                log,
                "quark %s: at %d of %d times the solves missed solver.slice_tolerance, or its "
                "correlators are too small for the precision of the solves; their arrays "
                "\"reliable\" have 0 there",
                correlators->settings->quarks.items[quark].name, count, correlators->times);
    }
}

// The pairs run fastest, so that meson k is the pion of quark k.
static void put_type(Output *output, Log *log) {
    const SourceList *list = &output->correlators->settings->sources;
    const Channels *channels = &output->correlators->channels;
    output->source_count = 0;
    for (int i = 0; (i = source_of_type(list, output->type, i)) < list->count; i++)
        output->sources[output->source_count++] = i;
    Entry entry;
    for (entry.channel = 0; entry.channel < channel_count(channels); entry.channel++)
        for (entry.sink = 0; entry.sink < channels->sink_count; entry.sink++)
            for (entry.momentum = 0; entry.momentum < channels->momentum_count; entry.momentum++)
                for (entry.pair = 0; entry.pair < channels->pair_count; entry.pair++)
                    put_if_wanted(output, entry);
    log_unreliable(output, log);
}

void correlator_file_put(const Correlators *correlators, Writer *file, Log *log) {
    const SourceList *list = &correlators->settings->sources;
    Output output = {correlators, file};
    int(*positions)[4] = allocate((size_t)list->count, sizeof *positions);
    for (int i = 0; i < list->count; i++) {
        const Source source = source_at(list, i, correlators->lattice, correlators->stream);
        memcpy(positions[i], source.position, sizeof *positions);
        output.type = source.type;
        if (source_of_type(list, source.type, 0) == i)
            put_type(&output, log);
    }
    writer_put_array(file, "sources/position",
                     &(Shape){VALUE_INT, {{"source", list->count}, {"direction", 4}}}, positions);
    free(positions);
    const HadronSettings *settings = correlators->settings;
    quarks_put(settings->quarks.items, settings->quarks.count, settings->quarks.boundary, file);
    correlators_put_solves(correlators, file);
}

double correlator_file_bytes(const void *wanted, const Subject *subject) {
    const HadronSettings *settings = wanted;
    const int times = subject->size[3], colours = subject->colours;
    const double solves = (double)most_spins(&settings->quarks) * colours * settings->quarks.count *
                          settings->sources.count;
    const Channels channels = channels_in_group(settings->channels, colours);
    return (2 * sizeof(double) + sizeof(int)) * solves +
           (BYTES_PER_GROUP + (1.0 + sizeof(double complex)) * times) *
               correlator_count(settings, &channels) +
           sizeof(double complex) * correlator_numbers(settings, &channels, times);
}
