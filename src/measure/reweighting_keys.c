// Reading and checking the group `reweighting`.
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "fermion/kind.h"
#include "measure/reweighting.h"

#define TARGET_KEY(name) KEY(MassChange, name, KEY_REAL), .optional = true, .physics = true
#define STEPS_RULES .min = 1, .max = 1000, .physics = true

static const char *const PARITIES[] = {"even", "odd", NULL};

static const Key MASS_KEYS[] = {
    {KEY(MassChange, name, KEY_TEXT), .physics = true,
     .help = "letters, digits, _ and -; it labels the factor"},
    {KEY(MassChange, quark, KEY_TEXT), .physics = true,
     .help = "the name of the sea quark that changes"},
    {TARGET_KEY(kappa), .positive = true, .max = 1, .help = "its new hopping parameter"},
    {TARGET_KEY(mass), .min = -3.5, .max = 1e3, .help = "its new bare mass, in place of that"},
    {TARGET_KEY(mu), .min = -1e3, .max = 1e3, .help = "its new twisted mass"},
    {TARGET_KEY(epsilon), .min = -1e3, .max = 1e3, .help = "the new splitting of a doublet"},
    {KEY(MassChange, steps, KEY_INT), STEPS_RULES, .optional = true,
     .help = "in place of the common number"},
    {0},
};

static const Key MEMBERS[] = {
    {KEY(ReweightingSettings, noise, KEY_INT), .min = 2, .max = 10000, .fallback = "12",
     .physics = true, .help = "noise vectors for each step"},
    {KEY(ReweightingSettings, steps, KEY_INT), STEPS_RULES, .fallback = "1",
     .help = "equal steps in the mass, each with its own noise, into which a factor is cut"},
    {KEY(ReweightingSettings, masses, KEY_GROUP),
     KEY_LIST(ReweightingSettings, mass_count, MAX_MASS_CHANGES), .members = MASS_KEYS,
     .group_size = sizeof(MassChange), .optional = true, .physics = true,
     .help = "factors that change a quark's mass, beside those of the regulators"},
    {KEY(ReweightingSettings, parity, KEY_CHOICE), .choices = PARITIES, .optional = true,
     .physics = true,
     .help = "for other codes' files, the sites on which their run had the regulator"},
    {KEY(ReweightingSettings, seed, KEY_LONG), .fallback = "0L", .physics = true,
     .help = "each value gives other noise"},
    {NAMED_KEY("solver", ReweightingSettings, own.solver, KEY_GROUP), .members = OWN_SOLVER_KEYS},
    {NAMED_KEY("multigrid", ReweightingSettings, own.multigrid, KEY_GROUP),
     .members = MULTIGRID_KEYS},
    {0},
};

const Key REWEIGHTING_KEYS[] = {
    {MEASUREMENT_GROUP("reweighting", ReweightingSettings), .members = MEMBERS,
     .help = "stochastic reweighting factors; none if absent"},
    {0},
};

static double given_or(double given, double otherwise) {
    return isnan(given) ? otherwise : given;
}

// Completes a factor that has its sea quark.
static Fault aim(Reweighting *factor, const MassChange *change) {
    const QuarkSettings *sea = &factor->sea;
    QuarkSettings *target = &factor->target;
    if (quark_lacks(sea, FEATURE_REWEIGHTING))
        return (Fault){"quark", "only Wilson-type quarks are reweighted"};
    if (!isnan(change->epsilon) && !quark_is_doublet(sea))
        return (Fault){"epsilon", "is only for a doublet"};
    *target = *sea;
    target->regulator = 0;
    target->mass = change->mass;
    target->kappa = given_or(change->kappa, isnan(change->mass) ? sea->kappa : NAN);
    target->mu = given_or(change->mu, sea->mu);
    target->epsilon = given_or(change->epsilon, sea->epsilon);
    const Fault fault = quark_kind(target)->resolve(target);
    if (!fault.key && quarks_are_alike(sea, target))
        return (Fault){"quark", "nothing changes; give a new kappa, mass, mu or epsilon"};
    return fault;
}

static Fault add_mass_change(ReweightingSettings *own, const Quarks *quarks,
                             const MassChange *change) {
    if (!quark_name_is_safe(change->name))
        return (Fault){"name", "must be at most 32 letters, digits, _ and -"};
    for (int i = 0; i < own->factor_count; i++)
        if (strcasecmp(own->factors[i].name, change->name) == 0)
            return (Fault){"name",
                           "another factor has this name; a regulator's has that of its quark"};
    const int quark = quark_named(quarks, change->quark);
    if (quark < 0)
        return (Fault){"quark", "there is no quark of this name"};
    Reweighting *factor = &own->factors[own->factor_count++];
    *factor = (Reweighting){change->name, quark, change->steps ? change->steps : own->steps,
                            .sea = quarks->items[quark]};
    return aim(factor, change);
}

static bool check_flavours(const ReweightingSettings *own, const Input *input, Error *error) {
    for (const Reweighting *factor = own->factors; factor < own->factors + own->factor_count;
         factor++)
        if (!factor->sea.flavours && !quark_is_doublet(&factor->sea))
            return REFUSE(input, "quarks", error,
                          "quark %s needs the key flavours, for its reweighting factor",
                          factor->sea.name);
    return own->factor_count || REFUSE(input, "reweighting", error,
                                       "needs a quark with a regulator, or the key masses; quarks "
                                       "= \"sea\" gives an ensemble's own");
}

bool reweighting_resolve(void *settings, const Quarks *quarks, Input *input, Error *error) {
    ReweightingSettings *own = settings;
    own->factors =
        input_own(input, allocate((size_t)quarks->count + own->mass_count, sizeof *own->factors));
    for (int i = 0; i < quarks->count; i++)
        if (quarks->items[i].regulator > 0)
            own->factors[own->factor_count++] =
                (Reweighting){quarks->items[i].name, i, own->steps, true, quarks->items[i]};
    for (int i = 0; i < own->mass_count; i++) {
        const Fault fault = add_mass_change(own, quarks, &own->masses[i]);
        if (!fault.key)
            continue;
        char path[64];
        snprintf(path, sizeof path, "reweighting.masses.[%d].%s", i, fault.key);
        return REFUSE(input, path, error, "%s", fault.cause);
    }
    return check_flavours(own, input, error);
}

// The regulated determinant depends on the parity of the Schur complement.
bool reweighting_check(const void *settings, const Subject *subject, const Input *input,
                       Error *error) {
    const ReweightingSettings *own = settings;
    if (subject->is_foreign && own->parity < 0 && own->factors->is_of_regulator)
        return REFUSE(input, "reweighting", error,
                      "%s does not state its run, so the key parity must: \"even\" for openQCD's "
                      "ensembles, and \"odd\" for lqcd's",
                      subject->name);
    if (!subject->is_foreign && own->parity == EVEN)
        return REFUSE(input, "reweighting.parity", error,
                      "lqcd's runs regulate the odd sites; leave this key out");
    return own_solver_check(&own->own, "reweighting.solver.method", subject, input, error);
}
