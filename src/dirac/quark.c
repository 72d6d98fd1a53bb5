#include "dirac/quark.h"

#include <string.h>

#include "dirac/boundary.h"

#define NAME_KEY                                                 \
    KEY(QuarkSettings, name, KEY_TEXT), .fallback = "\"light\"", \
                                        .help = "letters, digits, _ and -; it labels the outputs"
#define KAPPA_KEY                                                                     \
    KEY(QuarkSettings, kappa, KEY_REAL), .positive = true, .max = 1, .physics = true, \
                                         .help = "the hopping parameter"
#define COUPLING_KEY(name) \
    KEY(QuarkSettings, name, KEY_REAL), .min = -1e3, .max = 1e3, .fallback = "0.0", .physics = true
#define MU_KEY COUPLING_KEY(mu), .help = "the twisted mass"
#define CSW_KEY COUPLING_KEY(csw), .help = "the clover coefficient"

const Key VALENCE_QUARK_KEYS[] = {
    {NAME_KEY, .physics = true},
    {KAPPA_KEY},
    {MU_KEY},
    {CSW_KEY},
    {KEY(QuarkSettings, boundary, KEY_REAL), PHASE_RULES, .optional = true,
     .help = "this quark's own, in place of the common one"},
    {0},
};

const Key SEA_QUARK_KEYS[] = {
    {NAME_KEY},
    {KEY(QuarkSettings, flavours, KEY_INT), .min = 1, .max = 64, .fallback = "2", .physics = true,
     .help = "the number of equal flavours"},
    {KAPPA_KEY},
    {MU_KEY},
    {CSW_KEY},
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

static Fault fault_in_sea(const QuarkSettings *quark) {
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

bool quarks_check(const QuarkSettings *quarks, int count, const Input *input, Error *error) {
    for (int i = 0; i < count; i++) {
        Fault fault = fault_in_name(quarks, i);
        if (!fault.key)
            fault = fault_in_sea(&quarks[i]);
        if (fault.key) {
            char path[64];
            snprintf(path, sizeof path, "quarks.[%d].%s", i, fault.key);
            return REFUSE(input, path, error, "%s", fault.cause);
        }
    }
    return true;
}
