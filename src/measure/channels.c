#include "measure/channels.h"

#include <string.h>

#include "base/memory.h"
#include "lattice/lattice.h"

enum { MAX_MESONS = GAMMA_COUNT * GAMMA_COUNT, MAX_PAIRS = MAX_QUARKS * MAX_QUARKS };
enum { BARYONS_AUTO = BARYON_KINDS };

const char *const SINK_NAMES[] = {"local", "gaussian", "wall", NULL};
const char *const BARYON_NAMES[] = {"nucleon", "delta", "sigma", "lambda", "xi", "auto", NULL};
static const int AT_REST[][3] = {{0, 0, 0}};

#define LIST_KEY(member, key_type, count, limit)                                           \
    KEY(CorrelatorSettings, member, key_type), KEY_LIST(CorrelatorSettings, count, limit), \
        .physics = true

const Key CORRELATOR_KEYS[] = {
    {LIST_KEY(mesons, KEY_TEXT, meson_count, MAX_MESONS), .optional = true,
     .fallback = "[\"all\", \"pcac\"]",
     .help =
         "beside the pion: as \"GammaX\", as \"<sink> <source>\", \"all\" 16, the \"pcac\" pair"},
    {LIST_KEY(pairs, KEY_TEXT, pair_count, MAX_PAIRS), .optional = true,
     .help = "mesons of two quarks, as \"<quark> <antiquark>\", or \"all\""},
    {LIST_KEY(baryons, KEY_CHOICE, baryon_count, BARYON_KINDS + 1), .choices = BARYON_NAMES,
     .optional = true, .fallback = "[\"auto\"]",
     .help = "the last is the first two, wherever they need no further solves"},
    {LIST_KEY(momenta, KEY_INT, momentum_count, MAX_MOMENTA), .length = 3, .by_direction = true,
     .min = -MAX_EXTENT, .max = MAX_EXTENT, .fallback = "( [0, 0, 0] )",
     .help = "in units of 2 pi / L"},
    {LIST_KEY(sinks, KEY_CHOICE, sink_count, SINK_KINDS), .choices = SINK_NAMES, .optional = true,
     .help = "if absent, the first, and the second too if there is smearing"},
    {KEY(CorrelatorSettings, untwisted_mass, KEY_REAL), .min = -1e3, .max = 1e3, .fallback = "0.0",
     .physics = true, .help = "m in tan(twist angle) = mu / m, for baryons and a doublet's mesons"},
    {0},
};

// A list of pairs of indices without repeats, and the names that they stand for.
typedef struct {
    int items[MAX_PAIRS][2];
    int count;
    const char *names[MAX_QUARKS];
    int name_count;
} PairList;

static void add_once(PairList *list, int first, int second) {
    for (int i = 0; i < list->count; i++)
        if (list->items[i][0] == first && list->items[i][1] == second)
            return;
    list->items[list->count][0] = first;
    list->items[list->count++][1] = second;
}

// Moves past the next word, and gives its index among the names, or -1.
static int take_name(const PairList *list, const char **text) {
    const char *word = *text + strspn(*text, " ");
    const size_t length = strcspn(word, " ");
    *text = word + length + strspn(word + length, " ");
    for (int i = 0; i < list->name_count; i++)
        if (strlen(list->names[i]) == length && strncasecmp(word, list->names[i], length) == 0)
            return i;
    return -1;
}

// Two names, or one that stands for both.
static bool add_named(PairList *list, const char *text) {
    const int first = take_name(list, &text), second = *text ? take_name(list, &text) : first;
    if (first < 0 || second < 0 || *text)
        return false;
    add_once(list, first, second);
    return true;
}

static bool add_meson_entry(PairList *list, const char *text) {
    if (strcasecmp(text, "all") == 0) {
        for (int gamma = 0; gamma < GAMMA_COUNT; gamma++)
            add_once(list, gamma, gamma);
        return true;
    }
    if (strcasecmp(text, "pcac") == 0)
        return add_named(list, "GammaTGamma5 Gamma5") && add_named(list, "Gamma5 GammaTGamma5");
    return add_named(list, text);
}

// The twist couples the D meson's field to the strange scalar, which the analysis must take out.
static void add_scalars(PairList *list, const Channels *channels) {
    for (int i = 0; i < channels->pair_count; i++)
        if (channels->pairs[i].has_flavours) {
            add_named(list, "Identity");
            add_named(list, "Gamma5 Identity");
            add_named(list, "Identity Gamma5");
        }
}

static bool resolve_mesons(Channels *channels, const char *const *entries, int count, Input *input,
                           Error *error) {
    PairList list = {{{GAMMA_5, GAMMA_5}}, 1, .name_count = GAMMA_COUNT};
    memcpy(list.names, GAMMA_NAMES, sizeof GAMMA_NAMES);
    for (int i = 0; i < count; i++)
        if (!add_meson_entry(&list, entries[i]))
            return REFUSE(input, "correlators.mesons", error,
                          "\"%s\" is not \"all\", \"pcac\", or one or two of Identity, Gamma5, "
                          "GammaX to GammaT, GammaXGamma5 to GammaTGamma5, and SigmaXY to SigmaZT",
                          entries[i]);
    add_scalars(&list, channels);
    Meson *mesons = input_own(input, allocate((size_t)list.count, sizeof *mesons));
    for (int i = 0; i < list.count; i++)
        mesons[i] = (Meson){list.items[i][0], list.items[i][1]};
    channels->mesons = mesons;
    channels->meson_count = list.count;
    return true;
}

// NULL if they make one.
static const char *why_no_meson(const QuarkSettings *a, const QuarkSettings *b) {
    if ((quark_spins(a) == 1) != (quark_spins(b) == 1))
        return "only one of them is staggered";
    return a != b && quark_is_doublet(a) && quark_is_doublet(b)
               ? "mesons of two doublets are not built"
               : NULL;
}

static bool add_pair_entry(PairList *list, const QuarkSettings *quarks, const char *text) {
    if (strcasecmp(text, "all") != 0)
        return strchr(text, ' ') && add_named(list, text);
    for (int first = 0; first < list->name_count; first++)
        for (int second = first + 1; second < list->name_count; second++)
            if (!why_no_meson(&quarks[first], &quarks[second]))
                add_once(list, first, second);
    return true;
}

static bool resolve_pairs(Channels *channels, const CorrelatorSettings *settings,
                          const QuarkSettings *quarks, int quark_count, Input *input,
                          Error *error) {
    PairList list = {.name_count = quark_count};
    for (int i = 0; i < quark_count; i++) {
        list.names[i] = quarks[i].name;
        add_once(&list, i, i);
    }
    for (int i = 0; i < settings->pair_count; i++)
        if (!add_pair_entry(&list, quarks, settings->pairs[i]))
            return REFUSE(input, "correlators.pairs", error,
                          "\"%s\" is neither \"all\" nor the names of two of this input's quarks "
                          "with a blank between",
                          settings->pairs[i]);
    Pair *pairs = input_own(input, allocate(4 * (size_t)list.count, sizeof *pairs));
    for (int i = 0; i < list.count; i++) {
        const int quark = list.items[i][0], antiquark = list.items[i][1];
        const bool has_flavours =
            quark_is_doublet(&quarks[quark]) != quark_is_doublet(&quarks[antiquark]);
        for (int block = 0; block < (has_flavours ? 4 : 1); block++)
            pairs[channels->pair_count++] =
                (Pair){quark,
                       antiquark,
                       has_flavours,
                       {(HeavyFlavour)(block / 2), (HeavyFlavour)(block % 2)}};
    }
    channels->pairs = pairs;
    return true;
}

static bool lists(const int *choices, int count, int choice) {
    return count > 0 && (choices[0] == choice || lists(choices + 1, count - 1, choice));
}

static bool resolve_sinks(Channels *channels, const CorrelatorSettings *settings, int widths,
                          const Input *input, Error *error) {
    for (SinkKind kind = SINK_LOCAL; kind < SINK_KINDS; kind++) {
        const bool is_wanted = settings->sink_count
                                   ? lists(settings->sinks, settings->sink_count, (int)kind)
                                   : kind != SINK_WALL;
        for (int width = 0; is_wanted && width < (kind == SINK_GAUSSIAN ? widths : 1); width++)
            channels->sinks[channels->sink_count++] = (Sink){kind, width};
    }
    if (lists(settings->sinks, settings->sink_count, SINK_WALL) && !channels_are_at_rest(channels))
        return REFUSE(input, "correlators.sinks", error,
                      "a wall makes no hadrons with correlators.momenta; give a quark the boundary "
                      "[2, 0, 0, 1] for the momentum [1, 0, 0], and list its pair");
    return widths || !lists(settings->sinks, settings->sink_count, SINK_GAUSSIAN) ||
           REFUSE(input, "correlators.sinks", error, NEEDS_SMEARING);
}

bool momenta_check(const int (*momenta)[3], int count, const char *path, const Input *input,
                   Error *error) {
    for (int i = 0; i < count; i++) {
        const int *n = momenta[i];
        for (int j = 0; j < i; j++)
            if (memcmp(n, momenta[j], sizeof *momenta) == 0)
                return REFUSE(input, path, error, "has [%d, %d, %d] twice", n[0], n[1], n[2]);
    }
    return true;
}

bool pair_has_hyperons(Pair pair, const QuarkSettings *quarks) {
    const QuarkSettings *light = &quarks[pair.quark], *strange = &quarks[pair.antiquark];
    return light != strange && !quark_lacks(light, FEATURE_BARYONS) &&
           !quark_lacks(strange, FEATURE_BARYONS) && light->mu == 0 && strange->mu == 0;
}

static bool check_hyperons(const Channels *channels, const QuarkSettings *quarks,
                           const Input *input, Error *error) {
    bool has_pair = false;
    for (int i = 0; i < channels->pair_count; i++)
        has_pair |= pair_has_hyperons(channels->pairs[i], quarks);
    return has_pair || !channels_have_hyperons(channels) ||
           REFUSE(input, "correlators.baryons", error,
                  "the Sigma, Lambda and Xi are built only for two Wilson quarks without a twisted "
                  "mass; list those with the light one first, as in pairs = [\"light strange\"]");
}

// "all" and "pcac" stand for what there is, and so does the pion by its name.
static bool names_other_meson(const char *text) {
    PairList list = {.names = {GAMMA_NAMES[GAMMA_5]}, .name_count = 1};
    return strcasecmp(text, "all") != 0 && strcasecmp(text, "pcac") != 0 && !add_named(&list, text);
}

static bool resolve_spins(Channels *channels, const CorrelatorSettings *settings,
                          const QuarkSettings *quarks, int count, const Input *input,
                          Error *error) {
    bool has_spin = false;
    for (int i = 0; i < count; i++)
        has_spin |= quark_spins(&quarks[i]) == 4;
    for (int i = 0; !has_spin && i < settings->meson_count; i++)
        if (names_other_meson(settings->mesons[i]))
            return REFUSE(input, "correlators.mesons", error,
                          "of staggered quarks only the Goldstone pion \"Gamma5\" is computed, and "
                          "of a doublet by itself only that, not \"%s\"",
                          settings->mesons[i]);
    for (const Pair *pair = channels->pairs; pair < channels->pairs + channels->pair_count;
         pair++) {
        const char *reason = why_no_meson(&quarks[pair->quark], &quarks[pair->antiquark]);
        if (reason)
            return REFUSE(input, "correlators.pairs", error, "%s and %s make no meson, since %s",
                          quarks[pair->quark].name, quarks[pair->antiquark].name, reason);
    }
    if (!has_spin)
        channels_keep_pions(channels);
    return true;
}

CorrelatorSettings correlator_defaults(bool is_only_pcac) {
    static const char *const MESONS[] = {"all", "pcac"};
    static const int BARYON_DEFAULT[] = {BARYONS_AUTO};
    return (CorrelatorSettings){.mesons = MESONS + is_only_pcac,
                                .meson_count = 2 - is_only_pcac,
                                .baryons = BARYON_DEFAULT,
                                .baryon_count = !is_only_pcac,
                                .momenta = AT_REST,
                                .momentum_count = 1};
}

bool channels_resolve(Channels *channels, const CorrelatorSettings *settings,
                      const QuarkSettings *quarks, int quark_count, int widths, Input *input,
                      Error *error) {
    *channels =
        (Channels){.momenta = settings->momenta, .momentum_count = settings->momentum_count};
    for (Baryon baryon = NUCLEON; baryon < BARYON_KINDS; baryon++) {
        const bool is_named = lists(settings->baryons, settings->baryon_count, (int)baryon);
        channels->needs_baryons |= is_named && baryon <= DELTA;
        channels->baryons[baryon] =
            is_named ||
            (baryon <= DELTA && lists(settings->baryons, settings->baryon_count, BARYONS_AUTO));
    }
    return resolve_pairs(channels, settings, quarks, quark_count, input, error) &&
           resolve_mesons(channels, settings->mesons, settings->meson_count, input, error) &&
           resolve_sinks(channels, settings, widths, input, error) &&
           momenta_check(channels->momenta, channels->momentum_count, "correlators.momenta", input,
                         error) &&
           check_hyperons(channels, quarks, input, error) &&
           resolve_spins(channels, settings, quarks, quark_count, input, error);
}

Channels channels_in_group(Channels channels, int colours) {
    if (colours != 3)
        channels.baryons[NUCLEON] = channels.baryons[DELTA] = false;
    return channels;
}

void channels_keep_pions(Channels *channels) {
    channels->meson_count = 1;
    channels->baryons[NUCLEON] = channels->baryons[DELTA] = false;
}

bool channels_are_at_rest(const Channels *channels) {
    return channels->momentum_count == 1 && memcmp(channels->momenta, AT_REST, sizeof AT_REST) == 0;
}

bool channels_are_pions(const Channels *channels) {
    const Pair last = channels->pairs[channels->pair_count - 1];
    return channel_count(channels) == 1 && last.quark == last.antiquark &&
           channels->sinks[channels->sink_count - 1].kind == SINK_LOCAL &&
           channels_are_at_rest(channels);
}
