#include "fermion/quark.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/text.h"
#include "fermion/kind.h"

// Both are in the order of QuarkAction.
const char *const QUARK_ACTIONS[] = {"wilson",      "staggered", "doublet",
                                     "domain-wall", "overlap",   NULL};
static const QuarkKind *const KINDS[] = {&WILSON_QUARK, &STAGGERED_QUARK, &DOUBLET_QUARK,
                                         &DOMAIN_WALL_QUARK, &OVERLAP_QUARK};

const char *const CLOVER_TYPES[] = {"linear", "exponential", NULL};

const QuarkKind *quark_kind(const QuarkSettings *quark) {
    return KINDS[quark->action];
}

int quark_spins(const QuarkSettings *quark) {
    return quark_kind(quark)->spins;
}

const char *quark_lacks(const QuarkSettings *quark, Feature feature) {
    return quark_kind(quark)->lacks(quark, feature);
}

int quark_reach(const QuarkSettings *quark) {
    const LinkPipeline links = recipe_pipeline(&quark->links);
    return pipeline_reach(&links);
}

const double *quark_boundary(const QuarkSettings *quark, const double common[4]) {
    return isnan(quark->boundary[0]) ? common : quark->boundary;
}

static double value_of(const QuarkSettings *quark, const Coupling *coupling) {
    const Key *key = schema_find(VALENCE_QUARK_KEYS, coupling->name);
    const void *value = (const char *)quark + key->offset;
    return key->type == KEY_INT ? *(const int *)value : *(const double *)value;
}

bool quarks_share_links(const QuarkSettings *a, const QuarkSettings *b) {
    const LinkPipeline left = recipe_pipeline(&a->links), right = recipe_pipeline(&b->links);
    return pipelines_are_equal(&left, &right) &&
           (a->csw == 0 || recipe_has_thin_clover(&a->links) == recipe_has_thin_clover(&b->links));
}

bool quarks_are_alike(const QuarkSettings *a, const QuarkSettings *b) {
    bool are_alike = a->action == b->action && a->clover == b->clover && quarks_share_links(a, b);
    for (const Coupling *coupling = quark_kind(a)->couplings; coupling->name; coupling++)
        are_alike &= value_of(a, coupling) == value_of(b, coupling);
    return are_alike;
}

QuarkSettings quark_heavier(const QuarkSettings *quark, double mass) {
    QuarkSettings heavier = *quark;
    heavier.mass += mass;
    heavier.kappa /= 1 + 2 * quark->kappa * mass;
    return heavier;
}

static void print_links(FILE *stream, const LinkRecipe *links) {
    if (recipe_has_stout(links))
        fprintf(stream, "%d stout steps of rho %g%s", links->stout.steps, links->stout.rho,
                links->stout.clover ? "" : " in the hop alone");
    else
        fputs(LINK_SCHEMES[links->scheme > 0 ? links->scheme : LINKS_PLAIN], stream);
    if (links->u0 > 0 && links->u0 != 1)
        fprintf(stream, " with u0 %g", links->u0);
}

void quark_print_differences(FILE *stream, const QuarkSettings *valence, const QuarkSettings *sea) {
    if (valence->action != sea->action) {
        fprintf(stream, ", the action is %s and not %s", QUARK_ACTIONS[valence->action],
                QUARK_ACTIONS[sea->action]);
        return;
    }
    for (const Coupling *coupling = quark_kind(sea)->couplings; coupling->name; coupling++) {
        const double own = value_of(valence, coupling), other = value_of(sea, coupling);
        if (own != other && !(coupling->has_either_sign && own == -other))
            fprintf(stream, ", %s is %.15g and not %.15g", coupling->name, own, other);
    }
    if (valence->clover != sea->clover)
        fprintf(stream, ", the clover term is %s and not %s", CLOVER_TYPES[valence->clover],
                CLOVER_TYPES[sea->clover]);
    if (quarks_share_links(valence, sea))
        return;
    fputs(", the links are made differently: ", stream);
    print_links(stream, &valence->links);
    fputs(" against ", stream);
    print_links(stream, &sea->links);
}

static void put_stout(const Stout *stout, const char *owner, Writer *file) {
    writer_put_numbers(file, owner, "stout_rho", VALUE_REAL, &stout->rho, 1);
    writer_put_numbers(file, owner, "stout_steps", VALUE_INT, &stout->steps, 1);
    writer_put_numbers(file, owner, "stout_clover", VALUE_INT, &(int){stout->clover}, 1);
}

void quark_put(const QuarkSettings *quark, const double boundary[4], const char *owner,
               Writer *file) {
    writer_put_text(file, owner, "action", QUARK_ACTIONS[quark->action]);
    for (const Coupling *coupling = quark_kind(quark)->couplings; coupling->name; coupling++) {
        const Key *key = schema_find(VALENCE_QUARK_KEYS, coupling->name);
        writer_put_numbers(file, owner, key->name, key->type == KEY_INT ? VALUE_INT : VALUE_REAL,
                           (const char *)quark + key->offset, 1);
    }
    if (quark->csw != 0)
        writer_put_text(file, owner, "clover", CLOVER_TYPES[quark->clover]);
    if (quark->links.scheme >= 0)
        writer_put_text(file, owner, "links", LINK_SCHEMES[quark->links.scheme]);
    if (quark->links.u0 > 0)
        writer_put_numbers(file, owner, "u0", VALUE_REAL, &quark->links.u0, 1);
    if (recipe_has_stout(&quark->links))
        put_stout(&quark->links.stout, owner, file);
    writer_put_numbers(file, owner, "boundary", VALUE_REAL, quark_boundary(quark, boundary), 4);
}

void quarks_put(const QuarkSettings *quarks, int count, const double boundary[4], Writer *file) {
    for (int i = 0; i < count; i++) {
        char *name = text_format("quarks/%s", quarks[i].name);
        writer_put_group(file, name);
        quark_put(&quarks[i], boundary, name, file);
        free(name);
    }
}

void factors_add(Factors *factors, Factor factor) {
    factors->items = reallocate(factors->items, (size_t)factors->count + 1, sizeof factor);
    factors->items[factors->count++] = factor;
}
