#include "dirac/quark.h"

#include <math.h>
#include <string.h>

#include "dirac/boundary.h"

const char *const QUARK_ACTIONS[] = {"wilson", "staggered", NULL};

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
    {KEY(QuarkSettings, spectrum, KEY_REAL), .length = 2, .positive = true, .optional = true,
     .help = "for an odd flavour, the first range of its approximation; estimated if absent"},
    {0},
};

typedef struct {
    const char *key, *cause; // NULL if all is well
} Fault;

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

#define ONLY_STAGGERED "is only for action = \"staggered\""
#define ONLY_WILSON "is only for Wilson quarks, and this one is staggered"

static Fault fault_in_wilson(const QuarkSettings *quark) {
    if (!isnan(quark->mass))
        return (Fault){"mass", ONLY_STAGGERED "; a Wilson quark has kappa"};
    if (quark->links.scheme >= 0 || quark->links.paths.count || quark->links.u0 > 0)
        return (Fault){quark->links.scheme >= 0   ? "links"
                       : quark->links.paths.count ? "paths"
                                                  : "u0",
                       ONLY_STAGGERED};
    if (isnan(quark->kappa))
        return (Fault){"kappa", "kappa is missing (the hopping parameter)"};
    if (quark->flavours % 2 && quark->mu != 0)
        return (Fault){"mu",
                       "needs an even number of flavours: one twisted-mass flavour has a complex "
                       "determinant, which only a partner with -mu makes real"};
    if (quark->flavours == 1 && quark->hasenbusch_count)
        return (Fault){"hasenbusch", "splits pairs of flavours, and this quark has only one"};
    for (int i = 1; i < quark->hasenbusch_count; i++)
        if (quark->hasenbusch[i] <= quark->hasenbusch[i - 1])
            return (Fault){"hasenbusch", "the shifts must rise"};
    if (quark->spectrum[0] > 0 && quark->flavours % 2 == 0)
        return (Fault){"spectrum", "is only for an odd number of flavours"};
    if (quark->spectrum[0] > 0 && quark->spectrum[0] >= quark->spectrum[1])
        return (Fault){"spectrum", "must be [lowest, highest]"};
    return (Fault){0};
}

static Fault fault_in_staggered(const QuarkSettings *quark) {
    const LinkRecipe *links = &quark->links;
    if (!isnan(quark->kappa) || quark->mu != 0 || quark->csw != 0)
        return (Fault){!isnan(quark->kappa) ? "kappa" : quark->mu != 0 ? "mu" : "csw", ONLY_WILSON};
    if (quark->hasenbusch_count || quark->spectrum[0] > 0)
        return (Fault){quark->hasenbusch_count ? "hasenbusch" : "spectrum", ONLY_WILSON};
    if (isnan(quark->mass))
        return (Fault){"mass", "mass is missing (that of a staggered quark)"};
    if (quark->flavours && links->scheme != LINKS_PLAIN)
        return (Fault){"links", "improved links have no force, so they are only for lqcd invert"};
    if ((links->scheme == LINKS_PATHS) != (links->paths.count > 0))
        return (Fault){"links", "links = \"paths\" and the key paths go together"};
    if (links->u0 > 0 && (links->scheme == LINKS_PLAIN || links->scheme == LINKS_HISQ))
        return (Fault){"u0", "plain and HISQ links have no tadpole factor"};
    return (Fault){0};
}

const double *quark_boundary(const QuarkSettings *quark, const double common[4]) {
    return isnan(quark->boundary[0]) ? common : quark->boundary;
}

const QuarkSettings *first_staggered(const QuarkSettings *quarks, int count) {
    for (int i = 0; i < count; i++)
        if (is_staggered(&quarks[i]))
            return &quarks[i];
    return NULL;
}

bool quarks_resolve(QuarkSettings *quarks, int count, const Input *input, Error *error) {
    for (int i = 0; i < count; i++) {
        QuarkSettings *quark = &quarks[i];
        if (is_staggered(quark) && quark->links.scheme < 0)
            quark->links.scheme = quark->links.paths.count ? LINKS_PATHS : LINKS_PLAIN;
        Fault fault = fault_in_name(quarks, i);
        if (!fault.key)
            fault = is_staggered(quark) ? fault_in_staggered(quark) : fault_in_wilson(quark);
        char path[64];
        snprintf(path, sizeof path, "quarks.[%d].%s", i, fault.key ? fault.key : "paths");
        if (fault.key)
            return REFUSE(input, path, error, "%s", fault.cause);
        if (!paths_check(quark->links.paths, PATHS_QUARK_LINKS, path, input, error))
            return false;
    }
    return true;
}
