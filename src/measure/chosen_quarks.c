#include "measure/chosen_quarks.h"

bool chosen_quarks_resolve(ChosenQuarks *chosen, const char *group, const Quarks *quarks,
                           const Input *input, Error *error) {
    if (!quarks->count)
        return REFUSE(input, group, error,
                      "needs quarks, and this input has none; in lqcd measure, list them as for "
                      "lqcd invert, or write quarks = \"sea\"");
    for (int quark = 0; quark < quarks->count; quark++)
        chosen->has[quark] = !chosen->count;
    for (int i = 0; i < chosen->count; i++) {
        const int quark = quark_named(quarks, chosen->names[i]);
        char path[64];
        snprintf(path, sizeof path, "%s.quarks", group);
        if (quark < 0)
            return REFUSE(input, path, error, "there is no quark \"%s\"", chosen->names[i]);
        chosen->has[quark] = true;
    }
    return true;
}

bool chosen_quarks_have(const ChosenQuarks *chosen, Feature feature, const char *group,
                        const Quarks *quarks, const Input *input, Error *error) {
    for (int i = 0; i < quarks->count; i++) {
        const char *reason = quark_lacks(&quarks->items[i], feature);
        if (chosen->has[i] && reason)
            return REFUSE(input, group, error, "quark %s %s", quarks->items[i].name, reason);
    }
    return true;
}
