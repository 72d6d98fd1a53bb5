#include "campaign/sea.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "campaign/ensemble.h"
#include "config/format.h"
#include "dslash/boundary.h"

static const Key QUARKS = {KEY(Couplings, quarks, KEY_GROUP),
                           KEY_LIST(Couplings, quark_count, MAX_QUARKS),
                           .group_size = sizeof(QuarkSettings)};
static const Key BOUNDARY = {KEY(Couplings, boundary, KEY_REAL), BOUNDARY_RULES};

// A table of one key prints as "<name> = <value>;".
static void assign(Input *input, Key key, const Key *members, const Couplings *sea) {
    key.members = members;
    char *line = settings_format((Key[]){key, {0}}, sea);
    *strrchr(line, ';') = '\0';
    input_assign(input, key.name, strchr(line, '=') + 1);
    free(line);
}

static bool check_list(const Input *input, const Configurations *found, Error *error) {
    const Configuration *first = found->items;
    for (const Configuration *item = first; item < first + found->count; item++) {
        if (!item->couplings)
            return REFUSE(input, "quarks", error,
                          "%s does not state its sea quarks, as only lqcd's own .h5 files do; list "
                          "the quarks",
                          item->path);
        if (strcmp(item->header.lineage.ensemble, first->header.lineage.ensemble) != 0)
            return REFUSE(input, "quarks", error, "%s and %s are of different ensembles",
                          first->path, item->path);
    }
    return found->count > 0 || FAIL_LOGGED(error, STATUS_FILE);
}

bool sea_adopt(Input *input, const Key *quark_keys, const Configurations *found, Error *error) {
    if (strcasecmp(input_word(input, "quarks"), "sea") != 0)
        return REFUSE(input, "quarks", error, "must be \"sea\", or groups as in ( { ... }, ... )");
    if (!check_list(input, found, error))
        return false;
    Couplings sea;
    const bool has_quarks = couplings_parse(&sea, found->items->couplings) && sea.quark_count;
    for (int i = 0; i < sea.quark_count; i++)
        sea.quarks[i].boundary[0] = NAN; // as if absent
    if (has_quarks)
        assign(input, QUARKS, quark_keys, &sea);
    if (has_quarks && !input_has(input, "boundary"))
        assign(input, BOUNDARY, NULL, &sea);
    couplings_destroy(&sea);
    return has_quarks || REFUSE(input, "quarks", error, "%s is quenched, and has no sea quarks",
                                found->items->path);
}

// A quark with its boundary phases.
typedef struct {
    const QuarkSettings *settings;
    const double *boundary;
} Quark;

static void print_differences(FILE *stream, Quark valence, Quark sea) {
    quark_print_differences(stream, valence.settings, sea.settings);
    if (valence.settings->action != sea.settings->action)
        return;
    for (int mu = 0; mu < 4; mu++)
        if (half_turns(valence.boundary[mu]) != half_turns(sea.boundary[mu]))
            fprintf(stream, ", the boundary phase in %c is %g and not %g", "xyzt"[mu],
                    valence.boundary[mu], sea.boundary[mu]);
}

// NULL if it is one of them, or there are none. The caller frees it.
static char *differences_from_all(Quark valence, const Couplings *sea) {
    TextBuilder text;
    text_begin(&text);
    bool differs = sea->quark_count > 0;
    for (int i = 0; differs && i < sea->quark_count; i++) {
        fprintf(text.stream, "; beside the sea quark %s", sea->quarks[i].name);
        const long start = ftell(text.stream);
        print_differences(text.stream, valence, (Quark){&sea->quarks[i], sea->boundary});
        differs = ftell(text.stream) > start;
    }
    char *differences = text_end(&text);
    if (differs)
        return differences;
    free(differences);
    return NULL;
}

void sea_compare(const Configuration *item, const QuarkSettings *valence, const double boundary[4],
                 Log *log) {
    Couplings sea;
    if (!item->couplings || !couplings_parse(&sea, item->couplings))
        return;
    char *differences = differences_from_all((Quark){valence, boundary}, &sea);
    if (differences)
        log_notice(log, "the valence quark %s differs from the sea of %s%s", valence->name,
                   item->path, differences);
    free(differences);
    couplings_destroy(&sea);
}

static bool is_same(Quark given, Quark sea) {
    const QuarkSettings *a = given.settings, *b = sea.settings;
    bool same = quarks_are_alike(a, b) && a->regulator == b->regulator &&
                (quark_is_doublet(a) || a->flavours == b->flavours);
    for (int mu = 0; mu < 4; mu++)
        same &= half_turns(given.boundary[mu]) == half_turns(sea.boundary[mu]);
    return same;
}

bool sea_may_have(const Configuration *item, const QuarkSettings *quark, const double boundary[4]) {
    Couplings sea;
    if (!item->couplings || !couplings_parse(&sea, item->couplings))
        return true;
    bool has = false;
    for (int i = 0; i < sea.quark_count; i++)
        has |= is_same((Quark){quark, boundary}, (Quark){&sea.quarks[i], sea.boundary});
    couplings_destroy(&sea);
    return has;
}
