// Reading and checking the list `quarks` of an input.
#include <string.h>

#include "config/format.h"
#include "fermion/kind.h"

#define ACTION_KEY                                                           \
    KEY(QuarkSettings, action, KEY_CHOICE),                                  \
        .choices = QUARK_ACTIONS, .fallback = "\"wilson\"", .physics = true, \
        .help = "the first includes twisted-mass and clover quarks"
#define MASS_KEY                                                                   \
    KEY(QuarkSettings, mass, KEY_REAL), .min = 1e-5, .max = 1e3, .optional = true, \
                                        .physics = true,                           \
                                        .help = "of a staggered quark, which needs it"
#define LINKS_KEY                                                                         \
    NAMED_KEY("links", QuarkSettings, links.scheme, KEY_CHOICE), .choices = LINK_SCHEMES, \
                                                                 .optional = true, .physics = true
#define NAME_KEY                                                 \
    KEY(QuarkSettings, name, KEY_TEXT), .fallback = "\"light\"", \
                                        .help = "letters, digits, _ and -; it labels the outputs"
#define KAPPA_KEY                                                      \
    KEY(QuarkSettings, kappa, KEY_REAL),                               \
        .positive = true, .max = 1, .physics = true, .optional = true, \
        .help = "the hopping parameter, which a Wilson quark needs"
#define COUPLING_KEY(name) \
    KEY(QuarkSettings, name, KEY_REAL), .min = -1e3, .max = 1e3, .fallback = "0.0", .physics = true
#define MU_KEY COUPLING_KEY(mu), .help = "the twisted mass"
#define CSW_KEY COUPLING_KEY(csw), .help = "the clover coefficient"

const Key VALENCE_QUARK_KEYS[] = {
    {NAME_KEY, .physics = true},
    {ACTION_KEY},
    {KAPPA_KEY},
    {MU_KEY},
    {CSW_KEY},
    {MASS_KEY},
    {LINKS_KEY, .help = "of a staggered quark, \"plain\" unless there are paths"},
    {PATHS_KEY(QuarkSettings, links.paths),
     .help = "open paths over one or three steps, whose sums are its links"},
    {NAMED_KEY("u0", QuarkSettings, links.u0, KEY_REAL), .min = 0.1, .max = 1, .optional = true,
     .physics = true, .help = "the tadpole factor of fat7, asqtad or paths; 1 if absent"},
    {KEY(QuarkSettings, boundary, KEY_REAL), PHASE_RULES, .optional = true,
     .help = "this quark's own, in place of the common one"},
    {0},
};

const Key SEA_QUARK_KEYS[] = {
    {NAME_KEY},
    {ACTION_KEY},
    {KEY(QuarkSettings, flavours, KEY_INT), .min = 1, .max = 64, .fallback = "2", .physics = true,
     .help = "the number of equal flavours"},
    {KAPPA_KEY},
    {MU_KEY},
    {CSW_KEY},
    {MASS_KEY},
    {LINKS_KEY, .hidden = true}, // to refuse improved ones with the reason
    {KEY(QuarkSettings, hasenbusch, KEY_REAL),
     KEY_LIST(QuarkSettings, hasenbusch_count, MAX_HASENBUSCH), .positive = true, .max = 1e3,
     .optional = true, .help = "rising twisted-mass shifts that split each pair's determinant"},
    {KEY(QuarkSettings, pole_splits, KEY_REAL),
     KEY_LIST(QuarkSettings, pole_split_count, MAX_POLE_SPLITS), .positive = true, .max = 1e3,
     .optional = true,
     .help = "rising twisted-mass shifts that split an odd flavour's poles into terms"},
    {KEY(QuarkSettings, spectrum, KEY_REAL), .length = 2, .positive = true, .optional = true,
     .help = "for an odd flavour, the first range of its approximation; estimated if absent"},
    {0},
};

static Fault fault_in_name(const QuarkSettings *quarks, int index) {
    static const char SAFE[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
    const char *name = quarks[index].name;
    if (strlen(name) > MAX_QUARK_NAME || name[strspn(name, SAFE)])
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

// The first kind that has it among its own keys; NULL for a key that all quarks have.
static const QuarkKind *owner_of(const char *name) {
    for (QuarkSettings other = {0}; QUARK_ACTIONS[other.action]; other.action++)
        if (takes_key(quark_kind(&other), name))
            return quark_kind(&other);
    return NULL;
}

typedef struct {
    char text[64];
} KeyPath;

static KeyPath path_of(int quark, const char *key) {
    KeyPath path;
    snprintf(path.text, sizeof path.text, "quarks.[%d].%s", quark, key);
    return path;
}

static bool check_keys(const QuarkSettings *quark, int index, const Input *input, Error *error) {
    for (const Key *key = quark->flavours ? SEA_QUARK_KEYS : VALENCE_QUARK_KEYS; key->name; key++)
        if (owner_of(key->name) && !takes_key(quark_kind(quark), key->name) &&
            !settings_have_default(key, quark))
            return REFUSE(input, path_of(index, key->name).text, error,
                          "is only for %s, and this one is %s", owner_of(key->name)->title,
                          QUARK_ACTIONS[quark->action]);
    return true;
}

static bool accept(Fault fault, int index, const Input *input, Error *error) {
    return !fault.key || REFUSE(input, path_of(index, fault.key).text, error, "%s", fault.cause);
}

bool quarks_resolve(QuarkSettings *quarks, int count, const Input *input, Error *error) {
    for (int i = 0; i < count; i++) {
        QuarkSettings *quark = &quarks[i];
        if (!accept(fault_in_name(quarks, i), i, input, error) ||
            !check_keys(quark, i, input, error) ||
            !accept(quark_kind(quark)->resolve(quark), i, input, error) ||
            !paths_check(quark->links.paths, PATHS_QUARK_LINKS, path_of(i, "paths").text, input,
                         error))
            return false;
    }
    return true;
}
