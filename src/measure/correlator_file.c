#include "measure/correlator_file.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

enum { BYTES_PER_GROUP = 2000 };

// The file, while it takes the sources of one type and width.
typedef struct {
    const Correlators *correlators;
    Writer *file;
    int next[3]; // the number of the next meson, baryon and three-point function
    SourceType type;
    int width;
    int sources[MAX_SOURCES], source_count;
} Output;

// One group of the file.
typedef struct {
    int channel, sink, momentum, pair;
} Entry;

// The values of the source with the index 0 begin at `first`, and those of the next at `second`.
static void put_values(const Output *output, const double complex *first,
                       const double complex *second, const char *group) {
    const size_t times = (size_t)output->correlators->times, count = (size_t)output->source_count;
    double complex *each = allocate(count * times, sizeof *each),
                   *mean = allocate(times, sizeof *mean);
    for (size_t i = 0; i < count * times; i++) {
        each[i] = first[(second - first) * output->sources[i / times] + i % times];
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

static void print_end(FILE *stream, const Output *output, const char *name, int width) {
    const QuarkSmearing *smearing = &output->correlators->settings->smearing;
    fputs(name, stream);
    if (smearing->width_count && strcmp(name, SINK_NAMES[SINK_GAUSSIAN]) == 0)
        fprintf(stream, "%g", smearing->widths[width]);
}

static void put_smearing(const Output *output, Sink sink, const char *group) {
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

static void put_momentum(Writer *file, const char *group, const char *name, const int n[3]) {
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

static void put_meson_labels(const Output *output, Meson meson, Pair pair, const char *group) {
    writer_put_label(output->file, group, "gamma_snk", GAMMA_NAMES[meson.sink]);
    writer_put_label(output->file, group, "gamma_src", GAMMA_NAMES[meson.source]);
    put_quarks(output, pair.quark, 1, pair.antiquark, group);
}

// `place` counts both parities.
static void put_baryon_labels(const Output *output, int place, Pair pair, const char *group) {
    const bool is_xi = place / 2 == XI;
    writer_put_label(output->file, group, "baryon", BARYON_NAMES[place / 2]);
    writer_put_label(output->file, group, "parity", place % 2 ? "-" : "+");
    put_quarks(output, is_xi ? pair.antiquark : pair.quark, 2, is_xi ? pair.quark : pair.antiquark,
               group);
}

static bool is_wanted(const Output *output, Entry entry) {
    const HadronSettings *settings = output->correlators->settings;
    const Channels *channels = &output->correlators->channels;
    const Pair pair = channels->pairs[entry.pair];
    if (entry.channel < channels->meson_count)
        return entry.channel < meson_count(channels, &settings->quarks, pair);
    const int baryon = (entry.channel - channels->meson_count) / 2;
    return channels->baryons[baryon] &&
           (baryon > DELTA ? has_hyperons(settings, pair, output->type)
                           : entry.pair < settings->quarks.count &&
                                 has_baryons(settings, entry.pair, output->type));
}

static const double complex *values_of(const Output *output, int source, Entry entry) {
    return correlators_at(output->correlators, source, entry.sink, entry.pair, entry.channel) +
           (size_t)entry.momentum * output->correlators->times;
}

static void put_entry(Output *output, Entry entry) {
    const Channels *channels = &output->correlators->channels;
    const Pair pair = channels->pairs[entry.pair];
    const int baryon = entry.channel - channels->meson_count;
    const char *kind = baryon >= 0 ? "baryon" : "meson";
    char *group = text_format("%s/%s_%d", kind, kind, output->next[baryon >= 0]++);
    put_values(output, values_of(output, 0, entry), values_of(output, 1, entry), group);
    put_reliable(output, pair, group);
    if (baryon < 0)
        put_meson_labels(output, channels->mesons[entry.channel], pair, group);
    else
        put_baryon_labels(output, baryon, pair, group);
    put_smearing(output, channels->sinks[entry.sink], group);
    put_momentum(output->file, group, "momentum", channels->momenta[entry.momentum]);
    if (pair.has_flavours)
        put_flavours(output->file, group, pair.flavours);
    free(group);
}

static void put_sequential_labels(const Output *output, const Sequential *sequential, int quark,
                                  const char *group) {
    Writer *file = output->file;
    char separation[16];
    snprintf(separation, sizeof separation, "%d", sequential->separation);
    writer_put_label(file, group, "hadron", HADRON_NAMES[sequential->hadron]);
    writer_put_label(file, group, "separation", separation);
    put_momentum(file, group, "momentum", sequential->momentum);
    put_smearing(output,
                 (Sink){(SinkKind)output->correlators->settings->three_point.sink, output->width},
                 group);
    if (sequential->hadron == HADRON_PION) {
        put_meson_labels(output, (Meson){GAMMA_5, GAMMA_5}, (Pair){quark, quark}, group);
        return;
    }
    put_baryon_labels(output, 2 * NUCLEON, (Pair){quark, quark}, group);
    writer_put_label(file, group, "flavour", (char[]){sequential->flavour, '\0'});
    writer_put_label(file, group, "polarisation", POLARISATIONS[sequential->polarisation]);
}

static void put_three_points(Output *output, int quark, int sequential) {
    const Correlators *all = output->correlators;
    const ThreePointSettings *settings = &all->settings->three_point;
    for (int k = 0; k < settings->wanted_count * settings->transfer_count; k++) {
        char *group = text_format("three_point/three_point_%d", output->next[2]++);
        const size_t offset = (size_t)k * all->times;
        put_values(output, three_points_at(all, 0, quark, sequential) + offset,
                   three_points_at(all, 1, quark, sequential) + offset, group);
        put_sequential_labels(output, &settings->sequentials[sequential], quark, group);
        writer_put_label(output->file, group, "current",
                         CURRENT_NAMES[settings->wanted[k / settings->transfer_count]]);
        put_momentum(output->file, group, "transfer",
                     settings->transfers[k % settings->transfer_count]);
        free(group);
    }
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

static void gather_sources(Output *output) {
    const Correlators *all = output->correlators;
    const SourceList *list = &all->settings->sources;
    output->source_count = 0;
    for (int i = 0; (i = source_of_type(list, output->type, i)) < list->count; i++)
        if (source_at(list, i, all->lattice, all->stream).width == output->width)
            output->sources[output->source_count++] = i;
}

// The pairs run fastest, so that meson k is the pion of quark k.
static void put_hadrons(Output *output, Log *log) {
    const Correlators *all = output->correlators;
    const Channels *channels = &all->channels;
    Entry entry;
    for (entry.channel = 0; entry.channel < channel_count(channels); entry.channel++)
        for (entry.sink = 0; entry.sink < channels->sink_count; entry.sink++)
            for (entry.momentum = 0; entry.momentum < channels->momentum_count; entry.momentum++)
                for (entry.pair = 0; entry.pair < channels->pair_count; entry.pair++)
                    if (is_wanted(output, entry))
                        put_entry(output, entry);
    for (int quark = 0; quark < all->settings->quarks.count; quark++)
        for (int i = 0; i < all->settings->three_point.sequential_count; i++)
            if (has_sequential(all->settings, i, quark, output->type, all->columns / 4))
                put_three_points(output, quark, i);
    log_unreliable(output, log);
}

// Of one quark from one momentum source.
static void put_vertices(Output *output, const Source *source, int index, int quark) {
    const Correlators *all = output->correlators;
    const int n = all->columns, colours = n / 4;
    const double complex *matrices = vertices_at(all, index, quark);
    char *group = text_format("momentum/momentum_%d",
                              sources_before(&all->settings->sources, SOURCE_MOMENTUM, index) *
                                      all->settings->quarks.count +
                                  quark);
    char *propagator = text_format("%s/propagator", group),
         *vertex = text_format("%s/vertex", group);
    const Axis spin = {"spin", 4}, colour = {"colour", colours};
    writer_put_array(output->file, propagator,
                     &(Shape){VALUE_COMPLEX, {spin, colour, spin, colour}}, matrices);
    writer_put_array(output->file, vertex,
                     &(Shape){VALUE_COMPLEX, {{"gamma", GAMMA_COUNT}, spin, colour, spin, colour}},
                     matrices + (size_t)n * n);
    writer_put_text(output->file, group, "quark", all->settings->quarks.items[quark].name);
    writer_put_numbers(output->file, group, "momentum", VALUE_INT, source->momentum, 4);
    free(group);
    free(propagator);
    free(vertex);
}

void correlator_file_put(const Correlators *correlators, Writer *file, Log *log) {
    const SourceList *list = &correlators->settings->sources;
    Output output = {correlators, file};
    int(*positions)[4] = allocate((size_t)list->count, sizeof *positions);
    for (int i = 0; i < list->count; i++) {
        const Source source = source_at(list, i, correlators->lattice, correlators->stream);
        memcpy(positions[i], source.position, sizeof *positions);
        output.type = source.type;
        output.width = source.width;
        if (source.type == SOURCE_MOMENTUM) {
            for (int quark = 0; quark < correlators->settings->quarks.count; quark++)
                put_vertices(&output, &source, i, quark);
        } else if (source_of_type(list, source.type, 0) + source.width == i) {
            gather_sources(&output);
            put_hadrons(&output, log);
        }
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
           sizeof(double complex) *
               (correlator_numbers(settings, &channels, times) +
                all_three_point_numbers(settings, times) + vertex_numbers(settings, colours));
}
