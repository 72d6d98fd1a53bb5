// The key `quarks` of a measurement's group, which picks some of the input's quarks by name.
#pragma once

#include "measure/measurement.h"

typedef struct {
    const char *const *names; // first, so that the list's place is theirs
    int count;
    bool has[MAX_QUARKS]; // chosen_quarks_resolve sets it
} ChosenQuarks;

#define CHOSEN_QUARKS_KEY(Struct, member)                                         \
    NAMED_KEY("quarks", Struct, member, KEY_TEXT),                                \
        .count_offset = offsetof(Struct, member) + offsetof(ChosenQuarks, count), \
        .capacity = MAX_QUARKS, .optional = true, .physics = true,                \
        .help = "the names of some of the quarks; all if absent"

// For the group with this name, which is refused if the input has no quarks.
bool chosen_quarks_resolve(ChosenQuarks *chosen, const char *group, const Quarks *quarks,
                           const Input *input, Error *error);

// Refuses that group if one of the chosen lacks the feature.
bool chosen_quarks_have(const ChosenQuarks *chosen, Feature feature, const char *group,
                        const Quarks *quarks, const Input *input, Error *error);
