// Reading and checking the list `quarks` of an input.
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "config/format.h"
#include "fermion/kind.h"

#define ACTION_KEY                                                           \
    KEY(QuarkSettings, action, KEY_CHOICE),                                  \
        .choices = QUARK_ACTIONS, .fallback = "\"wilson\"", .physics = true, \
        .help = "the kind of quark, where \"wilson\" includes twisted-mass and clover quarks"
#define MASS_KEY                                                    \
    KEY(QuarkSettings, mass, KEY_REAL),                             \
        .min = -3.5, .max = 1e3, .optional = true, .physics = true, \
        .help = "the bare mass: it may replace kappa, and quarks without that need it"
#define NAME_KEY                                                 \
    KEY(QuarkSettings, name, KEY_TEXT), .fallback = "\"light\"", \
                                        .help = "letters, digits, _ and -; it labels the outputs"
#define KAPPA_KEY                                                      \
    KEY(QuarkSettings, kappa, KEY_REAL),                               \
        .positive = true, .max = 1, .physics = true, .optional = true, \
        .help = "the hopping parameter of a Wilson quark or a doublet"
#define COUPLING_KEY(name) \
    KEY(QuarkSettings, name, KEY_REAL), .min = -1e3, .max = 1e3, .fallback = "0.0", .physics = true
#define FLAVOURS_KEY KEY(QuarkSettings, flavours, KEY_INT), .min = 1, .max = 64, .physics = true
#define REGULATOR_KEY                                   \
    KEY(QuarkSettings, regulator, KEY_REAL),            \
        .max = 1e3, .fallback = "0.0", .physics = true, \
        .help = "the twisted mass mu0 of twisted-mass reweighting; 0 for none"

static const char *const HEIGHT_NAMES[] = {"M5", "M", "rho", NULL};
static const char *const SLICES_NAMES[] = {"Ls", "N5", NULL};

static const char *doubt_height(const void *value) {
    const double height = *(const double *)value;
    if (height <= 0 || height >= 0.9)
        return NULL;
    return "this is the whole height M5, or rho = 1 + s, which is usually from 1 to 1.8; unless "
           "the links are very smooth, so low a one leaves no light quark";
}

// clang-format off
#define OPERATOR_KEYS \
    {KAPPA_KEY}, \
    {COUPLING_KEY(mu), .help = "the twisted mass"}, \
    {COUPLING_KEY(csw), .help = "the clover coefficient"}, \
    {MASS_KEY}, \
    {COUPLING_KEY(epsilon), .help = "the mass that splits a doublet"}, \
    {KEY(QuarkSettings, clover, KEY_CHOICE), .choices = CLOVER_TYPES, .fallback = "\"linear\"", \
     .physics = true, .help = "the form of the clover term"}, \
    {KEY(QuarkSettings, cF, KEY_REAL), .max = 100, .fallback = "1.0", .physics = true, \
     .help = "the improvement coefficient of open boundaries"}, \
    {NAMED_OPTIONAL_GROUP("stout", QuarkSettings, links.stout), .members = STOUT_KEYS, \
     .physics = true, .help = "smears its links in all four directions"}, \
    {NAMED_KEY("links", QuarkSettings, links.scheme, KEY_CHOICE), .choices = LINK_SCHEMES, \
     .optional = true, .physics = true, \
     .help = "of a staggered quark, \"plain\" unless there are paths"}, \
    {NAMED_KEY("u0", QuarkSettings, links.u0, KEY_REAL), .min = 0.1, .max = 1, .optional = true, \
     .physics = true, .help = "the tadpole factor of fat7, asqtad or paths; 1 if absent"}, \
    {NAMED_KEY("naik_epsilon", QuarkSettings, links.naik_epsilon, KEY_REAL), .min = -1, .max = 1, \
     .fallback = "0.0", .physics = true, .help = "the correction of HISQ's Naik term"}

#define CHIRAL_KEY(member, type, is_hidden) \
    KEY(QuarkSettings, member, type), .optional = true, .physics = true, .hidden = (is_hidden)
#define CHIRAL_KEYS(is_hidden) \
    {CHIRAL_KEY(height, KEY_REAL, is_hidden), .min = -1e3, .max = 1e3, \
     .other_names = HEIGHT_NAMES, .doubt = doubt_height, \
     .help = "of a domain-wall or overlap quark: minus its kernel's mass, between 0 and 2"}, \
    {CHIRAL_KEY(slices, KEY_INT, is_hidden), .min = 2, .max = 64, .other_names = SLICES_NAMES, \
     .help = "the even extent of a domain-wall quark's fifth dimension"}, \
    {CHIRAL_KEY(b, KEY_REAL, is_hidden), .positive = true, .max = 10, \
     .help = "the Moebius parameter b of a domain-wall quark; 1 if absent"}, \
    {CHIRAL_KEY(c, KEY_REAL, is_hidden), .max = 10, \
     .help = "the Moebius parameter c of a domain-wall quark; 0 if absent"}, \
    {CHIRAL_KEY(modes, KEY_INT, is_hidden), .min = 1, .max = 1000, \
     .help = "the low modes of an overlap quark's kernel that are treated exactly; 16 if absent"}, \
    {CHIRAL_KEY(sign_tolerance, KEY_REAL, is_hidden), .min = 1e-11, .max = 1e-4, \
     .help = "the bound on the error of an overlap quark's sign function; 1e-10 if absent"}

#define VALENCE_KEYS \
    {NAME_KEY, .physics = true}, \
    {ACTION_KEY}, \
    OPERATOR_KEYS, \
    CHIRAL_KEYS(false), \
    {PATHS_KEY(QuarkSettings, links.paths), \
     .help = "open paths over one or three steps, whose sums are its links"}, \
    {KEY(QuarkSettings, boundary, KEY_REAL), PHASE_RULES, .optional = true, \
     .help = "this quark's own, in place of the common one"}
// clang-format on

const Key VALENCE_QUARK_KEYS[] = {VALENCE_KEYS, {0}};

const Key MEASURED_QUARK_KEYS[] = {
    VALENCE_KEYS,
    {FLAVOURS_KEY, .optional = true, .help = "its number of flavours in the sea, for reweighting"},
    {REGULATOR_KEY},
    {0},
};

const Key SEA_QUARK_KEYS[] = {
    {NAME_KEY},
    {ACTION_KEY, .hidden_choices = 1U << QUARK_DOMAIN_WALL | 1U << QUARK_OVERLAP},
    {FLAVOURS_KEY, .fallback = "2", .help = "the number of equal flavours; a doublet counts as 2"},
    OPERATOR_KEYS,
    CHIRAL_KEYS(true),
    {REGULATOR_KEY},
    {KEY(QuarkSettings, hasenbusch, KEY_REAL),
     KEY_LIST(QuarkSettings, hasenbusch_count, MAX_HASENBUSCH), .positive = true, .max = 1e3,
     .keeps_empty = true, .optional = true,
     .help = "rising shifts that split the determinant of a pair, or of staggered flavours"},
    {KEY(QuarkSettings, pole_splits, KEY_REAL),
     KEY_LIST(QuarkSettings, pole_split_count, MAX_POLE_SPLITS), .positive = true, .max = 1e3,
     .keeps_empty = true, .optional = true,
     .help = "rising twisted-mass shifts that split the poles of an odd flavour or a doublet into "
             "terms"},
    {KEY(QuarkSettings, spectrum, KEY_REAL), .length = 2, .positive = true, .optional = true,
     .help = "for those, the first range of the approximation; estimated if absent"},
    {0},
};

bool quark_name_is_safe(const char *name) {
    static const char SAFE[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
    return strlen(name) <= MAX_QUARK_NAME && !name[strspn(name, SAFE)];
}

static Fault fault_in_name(const QuarkSettings *quarks, int index) {
    const char *name = quarks[index].name;
    if (!quark_name_is_safe(name))
        return (Fault){
            "name",
            "must be at most 32 letters, digits, _ and -, since it becomes part of file names"};
    for (int other = 0; other < index; other++)
        if (strcasecmp(quarks[other].name, name) == 0)
            return (Fault){"name", "another quark has this name"};
    return (Fault){0};
}

static bool takes_key(const QuarkKind *kind, const char *name) {
    for (const Coupling *coupling = kind->couplings; coupling->name; coupling++)
        if (strcmp(coupling->name, name) == 0)
            return true;
    for (const char *const *other = kind->other_keys; *other; other++)
        if (strcmp(*other, name) == 0)
            return true;
    return false;
}

// The titles of the kinds that have it among their own keys, which the caller frees. They are empty
// for a key that all quarks have.
static char *owners_of(const char *name) {
    TextBuilder text;
    text_begin(&text);
    for (QuarkSettings other = {0}; QUARK_ACTIONS[other.action]; other.action++)
        if (takes_key(quark_kind(&other), name))
            fprintf(text.stream, "%s%s", ftell(text.stream) ? " or " : "",
                    quark_kind(&other)->title);
    return text_end(&text);
}

typedef struct {
    char text[64];
} KeyPath;

static KeyPath path_of(int quark, const char *key) {
    KeyPath path;
    snprintf(path.text, sizeof path.text, "quarks.[%d].%s", quark, key);
    return path;
}

static bool check_keys(const QuarkSettings *quark, int index, const Key *keys, const Input *input,
                       Error *error) {
    bool ok = true;
    for (const Key *key = keys; ok && key->name; key++) {
        char *owners = owners_of(key->name);
        if (*owners && !takes_key(quark_kind(quark), key->name) &&
            !settings_have_default(key, quark))
            ok = REFUSE(input, path_of(index, key->name).text, error,
                        "is only for %s, and this one is %s", owners, QUARK_ACTIONS[quark->action]);
        free(owners);
    }
    return ok;
}

static bool accept(Fault fault, int index, const Input *input, Error *error) {
    return !fault.key || REFUSE(input, path_of(index, fault.key).text, error, "%s", fault.cause);
}

bool quarks_resolve(QuarkSettings *quarks, int count, const Key *keys, const Input *input,
                    Error *error) {
    for (int i = 0; i < count; i++) {
        QuarkSettings *quark = &quarks[i];
        if (keys == SEA_QUARK_KEYS && quark_lacks(quark, FEATURE_SEA))
            return REFUSE(input, path_of(i, "action").text, error, "this quark %s",
                          quark_lacks(quark, FEATURE_SEA));
        if (!accept(fault_in_name(quarks, i), i, input, error) ||
            !check_keys(quark, i, keys, input, error) ||
            !accept(quark_kind(quark)->resolve(quark), i, input, error) ||
            !paths_check(quark->links.paths, PATHS_QUARK_LINKS, path_of(i, "paths").text, input,
                         error))
            return false;
    }
    return true;
}

bool quarks_fit(const QuarkSettings *quarks, int count, bool is_open, const char *lattice,
                const Input *input, Error *error) {
    for (int i = 0; i < count; i++) {
        const char *reason = quark_lacks(&quarks[i], FEATURE_OPEN_BOUNDARIES);
        if (is_open && reason)
            return REFUSE(input, path_of(i, "action").text, error,
                          "%s is open in time, but quark %s %s", lattice, quarks[i].name, reason);
        if (!is_open && quarks[i].cF != 1)
            return REFUSE(input, path_of(i, "cF").text, error,
                          "is only for open boundaries, and %s is periodic", lattice);
    }
    return true;
}
