#include "measure/three_point_settings.h"

#include "base/memory.h"
#include "lattice/lattice.h"

enum { MAX_SEPARATIONS = 32, MAX_SINK_MOMENTA = 64 };

const char *const HADRON_NAMES[] = {"pion", "nucleon", NULL};
const char *const CURRENT_NAMES[] = {EACH_GAMMA_NAME, "ConservedX", "ConservedY",
                                     "ConservedZ",    "ConservedT", NULL};
const char *const POLARISATIONS[] = {"none", "x", "y", "z", NULL};
static const char *const SINKS[] = {"local", "gaussian", NULL};

#define LIST_KEY(member, key_type, count, limit)                                           \
    KEY(ThreePointSettings, member, key_type), KEY_LIST(ThreePointSettings, count, limit), \
        .physics = true
#define MOMENTUM_RULES \
    .length = 3, .min = -MAX_EXTENT, .max = MAX_EXTENT, .fallback = "( [0, 0, 0] )"

const Key THREE_POINT_KEYS[] = {
    {LIST_KEY(separations, KEY_INT, separation_count, MAX_SEPARATIONS), .min = 1,
     .max = MAX_EXTENT - 1, .help = "rising times of the sink, counted from the source"},
    {LIST_KEY(hadrons, KEY_CHOICE, hadron_count, 2), .choices = HADRON_NAMES, .optional = true,
     .help = "if absent, the pion, and the nucleon wherever it is built"},
    {LIST_KEY(currents, KEY_CHOICE, current_count, CURRENT_COUNT), .choices = CURRENT_NAMES,
     .optional = true, .help = "all if absent"},
    {LIST_KEY(transfers, KEY_INT, transfer_count, MAX_MOMENTA), MOMENTUM_RULES,
     .help = "the momenta that the current brings in, in units of 2 pi / L"},
    {LIST_KEY(momenta, KEY_INT, momentum_count, MAX_SINK_MOMENTA), MOMENTUM_RULES,
     .help = "the hadron's at the sink; each takes solves of its own"},
    {LIST_KEY(polarisations, KEY_CHOICE, polarisation_count, 4), .choices = POLARISATIONS,
     .fallback = "[\"none\"]", .help = "of the nucleon; each takes solves of its own"},
    {KEY(ThreePointSettings, sink, KEY_CHOICE), .choices = SINKS, .optional = true, .physics = true,
     .help = "if absent, the last of them that the correlators have"},
    {0},
};

static unsigned as_bits(const int *choices, int count) {
    unsigned bits = 0;
    for (int i = 0; i < count; i++)
        bits |= 1U << choices[i];
    return bits;
}

static void list_sequentials(ThreePointSettings *settings, Input *input) {
    const unsigned named = as_bits(settings->hadrons, settings->hadron_count),
                   hadrons = named ? named : ~0U;
    const unsigned axes = hadrons >> HADRON_NUCLEON & 1
                              ? as_bits(settings->polarisations, settings->polarisation_count)
                              : 0;
    const int sinks = settings->separation_count * settings->momentum_count;
    Sequential *list = input_own(input, allocate(9 * (size_t)sinks, sizeof *list)), *next = list;
    for (int k = 0; k < sinks; k++) {
        const int separation = settings->separations[k / settings->momentum_count];
        const int *momentum = settings->momenta[k % settings->momentum_count];
        if (hadrons >> HADRON_PION & 1)
            *next++ = (Sequential){separation, momentum, HADRON_PION};
        for (int axis = 0; axis < 4; axis++)
            for (const char *flavour = "ud"; axes >> axis & 1 && *flavour; flavour++)
                *next++ = (Sequential){separation, momentum, HADRON_NUCLEON, axis, *flavour};
    }
    settings->sequentials = list;
    settings->sequential_count = (int)(next - list);
    settings->needs_nucleon = named >> HADRON_NUCLEON & 1;
}

// A ratio needs the two-point function with the same sink.
static bool resolve_sink(ThreePointSettings *settings, const Channels *channels, const Input *input,
                         Error *error) {
    const int given = settings->sink;
    settings->sink = -1;
    for (const Sink *sink = channels->sinks; sink < channels->sinks + channels->sink_count; sink++)
        if (given < 0 ? sink->kind != SINK_WALL : (int)sink->kind == given)
            settings->sink = (int)sink->kind;
    return settings->sink >= 0 ||
           REFUSE(input, given < 0 ? "three_point" : "three_point.sink", error,
                  "its sink must be a local or Gaussian one that correlators.sinks has too, and a "
                  "Gaussian one needs the group smearing");
}

// Up to its sign.
static bool has_momentum(const Channels *channels, const int *sink, const int *transfer) {
    for (int k = 0; k < 2 * channels->momentum_count; k++) {
        int agreeing = 0;
        for (int mu = 0; mu < 3; mu++)
            agreeing += (k % 2 ? -1 : 1) * channels->momenta[k / 2][mu] == sink[mu] - transfer[mu];
        if (agreeing == 3)
            return true;
    }
    return false;
}

static void doubt_momenta(const ThreePointSettings *settings, const Channels *channels,
                          const Input *input) {
    bool has_all = true;
    for (int i = 0; i < settings->momentum_count; i++) {
        has_all &= has_momentum(channels, settings->momenta[i], (int[3]){0});
        for (int k = 0; has_all && k < settings->transfer_count; k++)
            has_all = has_momentum(channels, settings->momenta[i], settings->transfers[k]);
    }
    if (!has_all)
        input_notice(input, "three_point",
                     "a ratio needs the two-point functions at the sink's momentum and at that "
                     "minus the transfer, and correlators.momenta lacks some of those");
}

bool three_point_resolve(ThreePointSettings *settings, const Channels *channels, Input *input,
                         Error *error) {
    if (!settings->given)
        return true;
    for (int i = 1; i < settings->separation_count; i++)
        if (settings->separations[i] <= settings->separations[i - 1])
            return REFUSE(input, "three_point.separations", error, "must rise");
    const unsigned currents = as_bits(settings->currents, settings->current_count);
    for (int current = 0; current < CURRENT_COUNT; current++)
        if (!currents || currents >> current & 1)
            settings->wanted[settings->wanted_count++] = current;
    list_sequentials(settings, input);
    doubt_momenta(settings, channels, input);
    return momenta_check(settings->momenta, settings->momentum_count, "three_point.momenta", input,
                         error) &&
           momenta_check(settings->transfers, settings->transfer_count, "three_point.transfers",
                         input, error) &&
           resolve_sink(settings, channels, input, error);
}
