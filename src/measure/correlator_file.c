#include "measure/correlator_file.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "measure/correlator_group.h"

enum { BYTES_PER_GROUP = 2000 };

// One group of the file.
typedef struct {
    int channel, sink, momentum, pair;
} Entry;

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

static void put_entry(Output *output, Entry entry) {
    const Channels *channels = &output->correlators->channels;
    const Pair pair = channels->pairs[entry.pair];
    const int baryon = entry.channel - channels->meson_count;
    const char *kind = baryon >= 0 ? "baryon" : "meson";
    char *group = text_format("%s/%s_%d", kind, kind, output->next[baryon >= 0]++);
    const Correlators *all = output->correlators;
    const double complex *values = correlators_at(all, 0, entry.sink, entry.pair, entry.channel);
    group_put_values(output, values + (size_t)entry.momentum * all->times,
                     correlators_per_source(all), group);
    group_put_reliable(output, pair, group);
    if (baryon < 0)
        group_put_meson_labels(output, channels->mesons[entry.channel], pair, group);
    else
        group_put_baryon_labels(output, baryon, pair, group);
    group_put_smearing(output, channels->sinks[entry.sink], group);
    group_put_momentum(output->file, group, "momentum", channels->momenta[entry.momentum]);
    if (pair.has_flavours)
        group_put_flavours(output->file, group, pair.flavours);
    free(group);
}

static void put_sequential_labels(const Output *output, const Sequential *sequential, int quark,
                                  const char *group) {
    Writer *file = output->file;
    char separation[16];
    snprintf(separation, sizeof separation, "%d", sequential->separation);
    writer_put_label(file, group, "hadron", HADRON_NAMES[sequential->hadron]);
    writer_put_label(file, group, "separation", separation);
    group_put_momentum(file, group, "momentum", sequential->momentum);
    group_put_smearing(
        output, (Sink){(SinkKind)output->correlators->settings->three_point.sink, output->width},
        group);
    if (sequential->hadron == HADRON_PION) {
        group_put_meson_labels(output, (Meson){GAMMA_5, GAMMA_5}, (Pair){quark, quark}, group);
        return;
    }
    group_put_baryon_labels(output, 2 * NUCLEON, (Pair){quark, quark}, group);
    writer_put_label(file, group, "flavour", (char[]){sequential->flavour, '\0'});
    writer_put_label(file, group, "polarisation", POLARISATIONS[sequential->polarisation]);
}

static void put_three_points(Output *output, int quark, int sequential) {
    const Correlators *all = output->correlators;
    const ThreePointSettings *settings = &all->settings->three_point;
    const size_t stride =
        (size_t)three_point_numbers(settings, all->times) * all->settings->quarks.count;
    for (int k = 0; k < settings->wanted_count * settings->transfer_count; k++) {
        char *group = text_format("three_point/three_point_%d", output->next[2]++);
        group_put_values(output,
                         three_points_at(all, 0, quark, sequential) + (size_t)k * all->times,
                         stride, group);
        put_sequential_labels(output, &settings->sequentials[sequential], quark, group);
        writer_put_label(output->file, group, "current",
                         CURRENT_NAMES[settings->wanted[k / settings->transfer_count]]);
        group_put_momentum(output->file, group, "transfer",
                           settings->transfers[k % settings->transfer_count]);
        free(group);
    }
}

// It has the labels of the pion that it is divided by.
static void put_midpoint(Output *output, int quark) {
    const Correlators *all = output->correlators;
    const Pair pair = {quark, quark};
    char *group = text_format("midpoint/midpoint_%d", output->next[3]++);
    group_put_values(output, midpoints_at(all, 0, quark),
                     (size_t)all->settings->quarks.count * all->times, group);
    group_put_reliable(output, pair, group);
    group_put_meson_labels(output, (Meson){GAMMA_5, GAMMA_5}, pair, group);
    group_put_smearing(output, (Sink){SINK_LOCAL}, group);
    group_put_momentum(output->file, group, "momentum", (int[3]){0});
    free(group);
}

static void log_unreliable(const Output *output, Log *log) {
    const Correlators *correlators = output->correlators;
    for (int quark = 0; quark < correlators->settings->quarks.count; quark++) {
        int count = 0;
        for (int t = 0; t < correlators->times; t++)
            count += !output_is_reliable(output, quark, t);
        if (count)
            log_notice(
                log,
                "quark %s: at %d of %d times the solves missed solver.slice_tolerance, or its "
                "correlators are too small for the precision of the solves; their arrays "
                "\"reliable\" have 0 there, and smaller tolerances may help",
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
    for (int quark = 0; quark < all->settings->quarks.count; quark++)
        if (quark_has_midpoint(&all->settings->quarks.items[quark]))
            put_midpoint(output, quark);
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
