#include "dirac/quark.h"

#include <string.h>

#define NAME_KEY                                                 \
    KEY(QuarkSettings, name, KEY_TEXT), .fallback = "\"light\"", \
                                        .help = "letters, digits, _ and -; it labels the outputs"
#define KAPPA_KEY                                                                     \
    KEY(QuarkSettings, kappa, KEY_REAL), .positive = true, .max = 1, .physics = true, \
                                         .help = "the hopping parameter"
#define MU_KEY                                                            \
    KEY(QuarkSettings, mu, KEY_REAL), .fallback = "0.0", .physics = true, \
                                      .help = "the twisted mass; only 0 is supported"
#define CSW_KEY                                                            \
    KEY(QuarkSettings, csw, KEY_REAL), .fallback = "0.0", .physics = true, \
                                       .help = "the clover coefficient; only 0 is supported"

const Key VALENCE_QUARK_KEYS[] = {{NAME_KEY}, {KAPPA_KEY}, {MU_KEY}, {CSW_KEY}, {0}};

const Key SEA_QUARK_KEYS[] = {
    {NAME_KEY},
    {KEY(QuarkSettings, flavours, KEY_INT), .min = 1, .max = 64, .fallback = "2", .physics = true,
     .help = "the number of equal flavours; only 2 is supported"},
    {KAPPA_KEY},
    {MU_KEY},
    {CSW_KEY},
    {0},
};

// The key of quark `index` that is at fault, and why; NULL if there is none.
static const char *find_fault(const QuarkSettings *quarks, int index, const char **cause) {
    static const char SAFE[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
    const QuarkSettings *quark = &quarks[index];
    const size_t length = strlen(quark->name);
    *cause = "must be at most 32 letters, digits, _ and -, since it becomes part of file names";
    if (length > MAX_QUARK_NAME || strspn(quark->name, SAFE) != length)
        return "name";
    *cause = "another quark has this name";
    for (int other = 0; other < index; other++)
        if (strcasecmp(quarks[other].name, quark->name) == 0)
            return "name";
    *cause = "this version has only plain Wilson quarks, so it must be 0";
    if (quark->mu != 0 || quark->csw != 0)
        return quark->mu != 0 ? "mu" : "csw";
    *cause = "this version supports only 2 flavours of each quark";
    return quark->flavours != 0 && quark->flavours != 2 ? "flavours" : NULL;
}

bool quarks_check(const QuarkSettings *quarks, int count, const Input *input, Error *error) {
    for (int i = 0; i < count; i++) {
        const char *cause = NULL, *key = find_fault(quarks, i, &cause);
        if (key) {
            char path[64];
            snprintf(path, sizeof path, "quarks.[%d].%s", i, key);
            return REFUSE(input, path, error, "%s", cause);
        }
    }
    return true;
}
